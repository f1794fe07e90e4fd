//! Rules for some source files that no longer reach any.

use super::Detected;
use super::fields::value_on_line;
use super::repair::Repair;
use super::rules::DATA;
use super::survey::Survey;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::document::{Frontmatter, Node, Value};
use crate::index::Entry;

pub fn faulty_rules(survey: &Survey) -> Vec<Detected> {
    let mut found = Vec::new();
    for entry in survey
        .maintained()
        .filter(|entry| entry.applies_to().next().is_some())
    {
        let Some(base) = base_of_rule(entry.path()) else {
            continue;
        };
        let Ok(text) = survey.view.root().read(entry.path()) else {
            continue;
        };
        let fields = Frontmatter::of_markdown(&text).fields;
        let is_always_on = fields.get("alwaysApply").and_then(Node::text) == Some("true");
        let Some(globs) = fields
            .first_field(&FORMAT.fields.applies_to)
            .filter(|_| !is_always_on)
        else {
            continue;
        };
        found.extend(
            dead_globs(survey, entry, base, globs.line)
                .into_iter()
                .map(Detected::from),
        );
        found.extend(quoted_globs(entry.path(), &text, globs));
    }
    found
}

/// The folder that a rule's globs start at. `None` for a file that no host reads as a rule.
fn base_of_rule(path: &str) -> Option<&str> {
    DATA.rule_folders
        .iter()
        .find_map(|folder| paths::folder_above(path, folder))
}

/// A rule may well list a type of file that the project lacks, as long as another glob matches. A
/// glob for a folder that is not there is wrong in any company.
fn dead_globs(survey: &Survey, rule: Entry, base: &str, line: usize) -> Vec<Diagnostic> {
    let mut dead: Vec<&str> = rule
        .applies_to()
        .filter(|glob| !glob.starts_with('!') && !matches_a_file(survey, base, glob))
        .collect();
    let is_rule_dead = dead.len()
        == rule
            .applies_to()
            .filter(|glob| !glob.starts_with('!'))
            .count();
    if !is_rule_dead {
        dead.retain(|glob| !survey.files().contains(&fixed_folder(base, glob)));
    }
    let consequence = if is_rule_dead {
        ", so the rule never applies"
    } else {
        ""
    };
    let report = |glob| {
        Diagnostic::new(
            rule.path(),
            line,
            Rule::DeadGlob,
            format!("`{glob}` matches no file{consequence}"),
        )
    };
    dead.into_iter().map(report).collect()
}

/// Hosts differ on where a glob starts, so it is dead only if it matches in none of their ways.
fn matches_a_file(survey: &Survey, base: &str, glob: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_matches('/');
    let Ok(matcher) = paths::globs([format!("**/{glob}"), format!("**/{glob}/**"), glob.into()])
    else {
        // A host may know a syntax that this matcher does not.
        return true;
    };
    let fixed = fixed_folder(base, glob);
    let is_unlisted = !survey.files().contains(&fixed) && survey.may_exist(&fixed);
    // The glob's own folder is the likeliest place, and a search for its name is quicker than the glob.
    let folder = paths::fixed_part(glob);
    let elsewhere = survey
        .files()
        .files_below(base)
        .filter(|path| path.contains(folder));
    let mut candidates = survey.files().files_below(&fixed).chain(elsewhere);
    glob.contains('(') || is_unlisted || candidates.any(|path| matcher.is_match(path))
}

fn fixed_folder(base: &str, glob: &str) -> String {
    paths::follow(base, paths::fixed_part(glob)).unwrap_or_default()
}

/// Cursor does not read a rule's frontmatter as YAML, and takes the quotes for a part of the glob.
fn quoted_globs(path: &str, text: &str, globs: &Node) -> Option<Detected> {
    let Value::Quoted(bare) = &globs.value else {
        return None;
    };
    let value = value_on_line(text, globs.line).filter(|_| paths::has_extension(path, &["mdc"]))?;
    let message = format!(
        "Cursor takes the quotes in `{}` for a part of the glob, so the rule never applies",
        &text[value.clone()]
    );
    Some(Detected {
        diagnostic: Diagnostic::new(path, globs.line, Rule::QuotedGlobs, message),
        suggestion: Some(bare.clone()),
        repairs: vec![Repair::new(text, globs.line, value, bare)],
    })
}
