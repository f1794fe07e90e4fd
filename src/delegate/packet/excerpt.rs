//! Opens files for a packet. Nothing enters one but through here, and so through the view.

use super::reference::{LineSpan, Reference, SKILL};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::delegate::format::{RunFile, hash_of, id_from, is_run_file};
use crate::document::{Document, FileRole};
use crate::find::names;
use crate::find::place::{Place, Portion};
use crate::index::{Hidden, View};
use crate::serve::pages::CurrentPages;

/// What agents write for each other. A run's folder is often ignored, and these are still shared.
const RUN_OUTPUTS: [&str; 5] = ["md", "txt", "log", "diff", "patch"];

/// A reference with its file's text.
pub struct Excerpt {
    pub reference: Reference,
    pub text: String,
    /// Where each line starts in `text`.
    line_starts: Vec<usize>,
}

/// What one agent of a run may be given to read.
pub struct Reader<'a> {
    pub view: View<'a>,
    run: &'a RunFile,
    role: &'a str,
    pages: CurrentPages<'a>,
}

impl<'a> Reader<'a> {
    /// A packet is handed on, so it holds nothing private, whatever its builder may see.
    pub fn new(view: View<'a>, run: &'a RunFile, role: &'a str) -> Self {
        Self {
            view: view.with_private(false),
            run,
            role,
            pages: CurrentPages::new(view),
        }
    }

    /// Opens the file `path`. The excerpt's lines and cost are not set yet.
    pub fn open(&self, path: &str) -> Result<Excerpt> {
        let real = self.view.root().real(path)?;
        let text = self.view.root().read(&real)?;
        match self.view.hides_file(path, &text) {
            Some(Hidden::Ignored)
                if self.is_run_output(&real) && !self.view.hides_note(path, &text) => {}
            Some(reason) => return Err(self.refusal(path, reason)),
            None => {}
        }
        if self.pages.corrected(&real, &text).is_some() {
            // It may still name a document that has since been hidden.
            return Err(Error::invalid(format!(
                "{path} lists documents, and is not known to be up to date"
            ))
            .with_hint(NextStep::WritePages));
        }
        let reference = self.describe(&real, &text);
        let line_starts = text::lines_with_offsets(&text)
            .map(|(start, _)| start)
            .collect();
        Ok(Excerpt {
            reference,
            text,
            line_starts,
        })
    }

    /// Opens what a user named: a file or a document, perhaps with `:10-40` or `#Section` after it.
    /// There are no lines for all of it.
    pub fn open_named(&self, typed: &str) -> Result<(Excerpt, Vec<LineSpan>)> {
        let Place { name, part } = Place::parse(self.view, typed);
        let excerpt = self.open_whole(name)?;
        if part == Portion::Whole {
            return Ok((excerpt, Vec::new()));
        }
        let path = &excerpt.reference.path;
        let document = Document::parse(
            path,
            excerpt.text.clone(),
            FileRole::of(path),
            self.view.tokenizer(),
        );
        let runs = part.lines(path, &document.outline)?;
        let spans = runs.iter().map(|run| LineSpan {
            start_line: *run.start(),
            end_line: *run.end(),
        });
        Ok((excerpt, spans.collect()))
    }

    /// Opens a file by its path, or a document by any of its names.
    fn open_whole(&self, name: &str) -> Result<Excerpt> {
        if self.view.root().resolve(name)?.is_file() {
            return self.open(name);
        }
        let view = self.view.with_archived(true);
        let entry = names::resolve(view, name).map_err(|error| {
            // A hidden namesake is looked for too, so that the refusal can say why.
            let namesake = names::resolve(view.unrestricted(), name).ok();
            match namesake.and_then(|entry| view.hides(entry)) {
                Some(reason) if error.kind() == ErrorKind::NotFound => self.refusal(name, reason),
                _ => error,
            }
        })?;
        match entry.packed_at() {
            Some(place) => Err(Error::invalid(format!(
                "{name} is packed in {place}, so there is no file to refer to"
            ))),
            None => self.open(entry.path()),
        }
    }

    /// Whether an agent has written `path` for others, in this run or in one that has a roster.
    fn is_run_output(&self, path: &str) -> bool {
        let its_run = RunFile::inside(self.view.root(), path).map(|file| file.run_folder());
        let is_in_other_run = its_run.is_ok_and(|run| run.has_roster() && run.sets_apart(path));
        (self.run.sets_apart(path) || is_in_other_run)
            && (paths::has_extension(path, &RUN_OUTPUTS) || is_run_file(self.view.root(), path))
    }

    fn refusal(&self, name: &str, reason: Hidden) -> Error {
        Error::invalid(match reason {
            Hidden::Forbidden => format!(
                "{name} is among the paths that this {} must not see",
                self.role
            ),
            _ => format!("{name} is private or ignored, and so cannot enter a packet"),
        })
    }

    fn describe(&self, path: &str, text: &str) -> Reference {
        let owned = |field: Option<&str>| field.map(String::from);
        let (role, id, kind, state) = match self.view.with_archived(true).entry(path) {
            Some(entry) => (
                entry.role(),
                owned(entry.id()),
                owned(entry.kind()),
                owned(entry.state()),
            ),
            None => {
                let Document { role, metadata, .. } =
                    Document::parse(path, text.into(), FileRole::of(path), self.view.tokenizer());
                (role, metadata.id, metadata.kind, metadata.state)
            }
        };
        let (name, kind) = if role == FileRole::Skill {
            (paths::name(paths::parent(path)), SKILL)
        } else {
            let general_kind = if paths::is_markdown(path) {
                "document"
            } else {
                "file"
            };
            (path, kind.as_deref().unwrap_or(general_kind))
        };
        Reference {
            id: id_from(id.as_deref().unwrap_or(name)),
            kind: kind.into(),
            path: path.into(),
            status: state.unwrap_or_else(|| "current".into()),
            hash: hash_of(text),
            lines: Vec::new(),
            tokens: 0,
        }
    }
}

impl Excerpt {
    /// These lines of the file, as far as it has them.
    pub fn lines(&self, span: LineSpan) -> &str {
        let offset_of = |index: usize| {
            self.line_starts
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        let range = offset_of(span.start_line.saturating_sub(1))..offset_of(span.end_line);
        self.text.get(range).unwrap_or_default()
    }

    /// Sets the lines to read, and their cost. No spans stand for the whole file.
    pub fn keep_lines(&mut self, spans: Vec<LineSpan>, tokenizer: Tokenizer) {
        let spans = self.joined(spans);
        self.reference.tokens = if spans.is_empty() {
            tokenizer.count(&self.text)
        } else {
            spans
                .iter()
                .map(|span| tokenizer.count(self.lines(*span)))
                .sum()
        };
        self.reference.lines = spans;
    }

    /// Joins the spans that only blank lines part. If that covers the file, there are none.
    fn joined(&self, mut spans: Vec<LineSpan>) -> Vec<LineSpan> {
        let is_blank_between = |above: usize, below: usize| {
            self.lines(LineSpan {
                start_line: above + 1,
                end_line: below - 1,
            })
            .trim_start()
            .is_empty()
        };
        spans.sort();
        let mut joined: Vec<LineSpan> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if is_blank_between(last.end_line, span.start_line) => {
                    last.end_line = last.end_line.max(span.end_line);
                }
                _ => joined.push(span),
            }
        }
        match joined[..] {
            [only] if only.start_line == 1 && is_blank_between(only.end_line, usize::MAX) => {
                Vec::new()
            }
            _ => joined,
        }
    }
}
