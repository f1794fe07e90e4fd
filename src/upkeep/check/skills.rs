//! The limits of the Agent Skills specification.

use rayon::prelude::*;

use super::Scope;
use super::rules::DATA;
use super::survey::is_template;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::base::text::{one_line, thousands};
use crate::document::{FileRole, Frontmatter, Node};
use crate::index::{Entry, View};

/// Checks every `SKILL.md`, also one that lies inside another skill or that only the user names.
pub fn broken_skills(view: View, scope: &Scope) -> Vec<Diagnostic> {
    let is_skill_file = |path: &str| FileRole::of(path) == FileRole::Skill;
    let is_wanted = |entry: &Entry| {
        matches!(entry.role(), FileRole::Skill | FileRole::Resource)
            && is_skill_file(entry.path())
            && !entry.is_archived()
            && !is_template(*entry)
            && scope.covers(entry.path())
    };
    let indexed = view
        .entries()
        .filter(is_wanted)
        .map(|entry| (entry.path(), Some(entry)));
    let named = scope
        .0
        .iter()
        .filter(|path| is_skill_file(path) && !view.is_indexed(path));
    let skills: Vec<_> = indexed
        .chain(named.map(|path| (path.as_str(), None)))
        .collect();
    skills
        .into_par_iter()
        .flat_map_iter(|(path, entry)| check_skill(view, path, entry))
        .collect()
}

fn check_skill(view: View, path: &str, entry: Option<Entry>) -> Vec<Diagnostic> {
    // The index reports a file that cannot be read.
    let Ok(text) = view.root().read(path) else {
        return Vec::new();
    };
    let Frontmatter {
        fields,
        body_start,
        fault,
    } = Frontmatter::of_markdown(&text);
    // A skill inside another is a part of that one, and often has its name as a prefix.
    let is_nested = entry.is_some_and(|entry| entry.role() == FileRole::Resource);
    let mut faults = field_faults(
        if is_nested {
            ""
        } else {
            paths::name(paths::parent(path))
        },
        &fields,
    );
    if body_start > 0 && !text.starts_with("---") {
        faults.push((
            1,
            "the file must start with `---`, and its frontmatter must be YAML".into(),
        ));
    }
    let mut found: Vec<Diagnostic> = faults
        .into_iter()
        .map(|(line, message)| Diagnostic::new(path, line, Rule::SkillLimits, message))
        .collect();
    found.extend(fault.map(|fault| fault.in_file(path)));
    found.extend(oversized_body(view, path, text.split_at(body_start), entry));
    found
}

fn oversized_body(
    view: View,
    path: &str,
    (head, body): (&str, &str),
    entry: Option<Entry>,
) -> Option<Diagnostic> {
    let (max_tokens, max_lines) = (DATA.skills.body_tokens, DATA.skills.body_lines);
    let tokenizer = view.tokenizer();
    let tokens = match entry {
        Some(entry) if entry.tokens() <= max_tokens && entry.lines() <= max_lines => return None,
        Some(entry) => entry.tokens().saturating_sub(tokenizer.count(head)),
        None => tokenizer.count(body),
    };
    let lines = body.lines().count();
    let message = format!(
        "the body has {} in {} lines; the advice is at most {} in {max_lines}",
        tokenizer.label(tokens),
        thousands(lines),
        thousands(max_tokens)
    );
    let is_over = tokens > max_tokens || lines > max_lines;
    is_over.then(|| Diagnostic::new(path, head.lines().count() + 1, Rule::SkillSize, message))
}

/// What is wrong with the fields, each with its line. The name must equal `folder`, unless that is empty.
fn field_faults(folder: &str, fields: &Node) -> Vec<(usize, String)> {
    let limits = &DATA.skills;
    let field = |key| {
        fields
            .get(key)
            .and_then(|node| Some((node.line, node.text()?)))
    };
    let absent = ["name", "description"]
        .into_iter()
        .filter(|key| field(key).is_none());
    let mut faults: Vec<_> = absent
        .map(|key| (1, format!("the skill has no `{key}`")))
        .collect();
    for (key, limit) in [
        ("name", limits.name),
        ("description", limits.description),
        ("compatibility", limits.compatibility),
    ] {
        let Some((line, value)) = field(key) else {
            continue;
        };
        let length = value.chars().count();
        if length > limit {
            faults.push((
                line,
                format!(
                    "`{key}` has {} characters; the limit is {}",
                    thousands(length),
                    thousands(limit)
                ),
            ));
        }
    }
    faults.extend(field("name").and_then(|(line, name)| Some((line, name_fault(folder, name)?))));
    faults
}

fn name_fault(folder: &str, name: &str) -> Option<String> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let shown = one_line(name, DATA.skills.name);
    if !name.split('-').all(is_word) {
        Some(format!(
            "the name `{shown}` must be lower-case letters and digits, with single hyphens between"
        ))
    } else if !folder.is_empty() && one_line(folder, DATA.skills.name) != shown {
        Some(format!(
            "the name `{shown}` must equal its folder's, `{folder}`"
        ))
    } else {
        None
    }
}
