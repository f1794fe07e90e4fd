//! Where frontmatter means something else to its reader than it does as YAML.

use super::Document;
use super::value::{Node, Value, same_key};
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{paths, text};

const QUOTED_CHARS: usize = 40;

impl Document {
    /// Drops the faults that the file's own tool accepts, and adds those that YAML hides.
    pub(super) fn with_field_faults(mut self) -> Self {
        let head = &self.outline.text[..self.body_start];
        self.problems.retain(|problem| {
            problem.rule != Rule::Frontmatter || !is_accepted(&self.path, head, problem.line)
        });
        // A lenient reading has kept each line whole.
        if self.role != super::FileRole::Resource
            && head.contains(" #")
            && super::Frontmatter::of_file(&self.path, head)
                .fault
                .is_none()
        {
            let names = FORMAT
                .fields
                .title
                .iter()
                .chain(&FORMAT.fields.summary)
                .chain(&FORMAT.fields.use_when);
            let fields = names.filter_map(|name| Some((name, self.fields.field(name)?)));
            self.problems.extend(
                fields.filter_map(|(name, field)| cut_value(&self.path, head, name, field)),
            );
        }
        self
    }
}

/// Whether the tool that reads the file at `path` takes the value on `line` as it stands.
fn is_accepted(path: &str, head: &str, line: usize) -> bool {
    // Frontmatter that is never closed has no head.
    let Some(written) = head.lines().nth(line - 1) else {
        return false;
    };
    let key = written.split(':').next().unwrap_or_default();
    FORMAT.unquoted.iter().any(|reader| {
        let is_its_file = reader
            .extension
            .as_deref()
            .is_some_and(|extension| paths::has_extension(path, &[extension]))
            || reader
                .folders
                .iter()
                .any(|folder| paths::folder_above(path, folder).is_some());
        is_its_file
            && (reader.fields.is_empty()
                || reader
                    .fields
                    .iter()
                    .any(|field| same_key(field, key.trim())))
    })
}

/// In an unquoted value, YAML takes ` #` for the start of a comment.
fn cut_value(path: &str, head: &str, name: &str, field: &Node) -> Option<Diagnostic> {
    let Value::Plain(kept) = &field.value else {
        return None;
    };
    let last_word = kept.rsplit(' ').next()?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = (1..).zip(head.lines()).skip(field.line - 1);
    let first = lines.next()?;
    let continued = lines.take_while(|(_, line)| indent(line) > indent(first.1));
    let (number, line) = [first]
        .into_iter()
        .chain(continued)
        .find(|(_, line)| line.contains(" #"))?;
    let (before, lost) = line.split_once(" #")?;
    // After a title, `# draft` is a comment indeed. Nobody comments on a sentence that has not ended.
    let is_comment = lost.starts_with(' ')
        && (!FORMAT.fields.summary.iter().any(|summary| summary == name) || kept.ends_with('.'));
    let message = format!(
        "`{name}` ends before `#{}`, since YAML takes that for a comment",
        text::one_line(lost, QUOTED_CHARS)
    );
    (before.trim_end().ends_with(last_word) && !is_comment)
        .then(|| Diagnostic::new(path, number, Rule::CutValue, message))
}
