//! The instructions and path rules that govern a file.

use super::Reason;
use super::candidate::{self, Candidate};
use crate::base::paths;
use crate::hosts::governing::{self, Governing, Scope};
use crate::index::View;

/// The text of each document that governs `path`, the most specific first.
///
/// The instructions in the root are left out, since every session starts with those of its host.
/// With `includes_general_rules`, a rule that some host applies to every file is kept.
pub fn of_file<'a>(view: View<'a>, path: &str, includes_general_rules: bool) -> Vec<Candidate<'a>> {
    let is_wanted = |rule: &Governing| {
        let is_in_rules_folder = paths::parent(rule.entry.path()).contains('/');
        let is_general = rule.scope == Scope::Folder("");
        rule.entry.path() != path && (!is_general || (includes_general_rules && is_in_rules_folder))
    };
    let read = |Governing { entry, scope }: Governing<'a>| {
        let reason = match scope {
            Scope::Folder(folder) => Reason::Folder(folder.into()),
            Scope::Glob { base, glob } => Reason::Glob(paths::join(base, glob)),
        };
        Some(
            Candidate::body(entry, candidate::read(view, entry)?, reason)?.inline_up_to(usize::MAX),
        )
    };
    let rules = governing::governing(view, path)
        .into_iter()
        .filter(is_wanted)
        .filter_map(read);
    rules
        .filter(|rule| !only_imports_agents_file(rule.text()))
        .collect()
}

/// Such a file makes the AGENTS.md beside it known to one more host, and says nothing itself.
fn only_imports_agents_file(text: &str) -> bool {
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.all(|line| line.starts_with('@') && line.ends_with(crate::hosts::AGENTS_FILE))
}
