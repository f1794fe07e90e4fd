//! What an agent has just fetched by itself.

use std::collections::BTreeSet;

use super::candidate;
use crate::base::paths;
use crate::document::FileRole;
use crate::hosts::event::{HookEvent, ToolUse};
use crate::index::{Entry, View};
use crate::serve::session::record::Span;
use crate::serve::session::shown::Shown;

/// A result that names more documents is a list of them, and quotes none.
const MAX_QUOTED_DOCUMENTS: usize = 50;

/// The parts of documents that `event` put before the agent. `files` are those that it worked on.
pub fn in_event(view: View, event: &HookEvent, files: &[String]) -> Vec<Span> {
    match event {
        HookEvent::Tool(used) => in_result(view, used, files),
        HookEvent::Skill(name) => skill(view, name).into_iter().collect(),
        HookEvent::Prompt(prompt) => typed_skill(prompt)
            .and_then(|name| skill(view, name))
            .into_iter()
            .collect(),
        HookEvent::Compaction | HookEvent::UnmarkedSubagent => Vec::new(),
    }
}

/// Whether `event` may show a read, other than of a file that it names.
pub fn may_be_in(event: &HookEvent) -> bool {
    match event {
        HookEvent::Tool(used) => used.is_own,
        HookEvent::Skill(_) => true,
        HookEvent::Prompt(prompt) => typed_skill(prompt).is_some(),
        HookEvent::Compaction | HookEvent::UnmarkedSubagent => false,
    }
}

/// The name after the `/` or `$` with which a user calls a skill.
fn typed_skill(prompt: &str) -> Option<&str> {
    prompt.split_whitespace().next()?.strip_prefix(['/', '$'])
}

fn in_result(view: View, used: &ToolUse, files: &[String]) -> Vec<Span> {
    let mut named: BTreeSet<&str> = files.iter().map(String::as_str).collect();
    if used.is_own {
        named.extend(used.result.lines().flat_map(places_in));
    }
    let documents: Vec<Entry> = named
        .into_iter()
        .filter_map(|path| view.entry(path))
        .collect();
    if documents.is_empty() || documents.len() > MAX_QUOTED_DOCUMENTS {
        return Vec::new();
    }
    let shown = Shown::in_result(&used.result);
    let mut spans = Vec::new();
    for entry in documents {
        let Some(outline) = candidate::read(view, entry) else {
            continue;
        };
        let runs = shown.runs_of(&outline.text).into_iter();
        spans.extend(runs.map(|lines| Span::new(entry.path(), &outline.text, lines)));
    }
    spans
}

/// What may be paths in a line of ctxdex's output: a header's, which may hold spaces, or any word.
fn places_in(line: &str) -> impl Iterator<Item = &str> {
    let fields = line
        .trim_start_matches("==> ")
        .split("  ")
        .chain(line.split_whitespace());
    fields
        .filter_map(|field| field.split([':', '#']).next())
        .filter(|path| path.contains('.'))
}

fn skill(view: View, name: &str) -> Option<Span> {
    let is_named = |entry: &Entry| {
        entry.role() == FileRole::Skill
            && [entry.title(), paths::name(paths::parent(entry.path()))].contains(&name)
    };
    let entry = view
        .entries()
        .filter(is_named)
        .min_by_key(|entry| entry.path())?;
    let text = &candidate::read(view, entry)?.text;
    Some(Span::new(entry.path(), text, 1..=text.lines().count()))
}
