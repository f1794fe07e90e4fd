//! Old pages that nothing leads a reader to.

use foldhash::HashSet;
use rayon::prelude::*;

use super::GroomRule;
use super::survey::{Match, Survey};
use crate::base::paths;
use crate::base::root::Root;
use crate::document::FileRole;
use crate::document::generated::find_block;
use crate::index::Entry;

/// Entities and documents with a state are found by query, so only plain pages count.
pub(super) fn unlinked<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let is_page = |entry: &Entry| {
        entry.role() == FileRole::Document
            && (entry.id().or(entry.kind()).or(entry.state())).is_none()
            && !survey.rules.is_found_by_convention(*entry)
    };
    let mut pages: Vec<Entry> = survey.subjects.iter().copied().filter(is_page).collect();
    if !pages.is_empty() {
        let linked = survey.graph.cited_by(|edge| !edge.from.is_archived());
        pages.retain(|page| !linked.contains_key(page));
    }
    let days = survey.rules.threshold("unlinked_age_days");
    let mut old: Vec<_> =
        pages.into_iter().filter_map(|page| Some((page, survey.aged(page, days)?))).collect();
    if !old.is_empty() {
        let named = named_files(survey);
        old.retain(|(page, _)| !named.contains(last_word(paths::name(page.path()))));
    }
    let found = |(entry, age): (Entry<'a>, _)| {
        let reason = format!("nothing links to it or names it; unchanged {age}");
        Match { entry, rule: GroomRule::Unlinked, reason, tokens: entry.tokens() }
    };
    old.into_iter().map(found).collect()
}

/// The Markdown files that any text of the project names. A path in backticks, an import or a
/// link from outside the tree leads a reader there too, and the index holds none of those.
fn named_files(survey: &Survey) -> HashSet<String> {
    let indexed = survey.graph.entries().iter().filter(|it| !it.is_archived()).map(|it| it.path());
    let files: Vec<&str> = indexed.chain(survey.outside.iter().map(String::as_str)).collect();
    let root = survey.view.root();
    let names: Vec<String> = files.par_iter().flat_map_iter(|path| names_in(root, path)).collect();
    names.into_iter().collect()
}

fn names_in(root: &Root, path: &str) -> Vec<String> {
    let mut text = root.read(path).unwrap_or_default();
    if FileRole::of(path) == FileRole::Page {
        text.replace_range(find_block(&text).ok().flatten().unwrap_or_default(), "");
    }
    let name_at = |dot: usize| {
        let letters = text[dot + 1..].bytes().take_while(u8::is_ascii_alphabetic).take(10).count();
        last_word(&text[..dot + 1 + letters])
    };
    let names = memchr::memmem::find_iter(text.as_bytes(), ".m").map(name_at);
    names.filter(|name| paths::is_markdown(name) && *name != paths::name(path)).map(String::from).collect()
}

/// The end of a file name, after any space in it, however that is written.
fn last_word(text: &str) -> &str {
    let is_inner = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let bytes: usize = text.chars().rev().take(255).take_while(is_inner).map(char::len_utf8).sum();
    let (before, word) = text.split_at(text.len() - bytes);
    if before.ends_with('%') { word.get(2..).unwrap_or(word) } else { word }
}
