//! Old pages that nothing leads a reader to.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::GroomRule;
use super::survey::{Match, Survey};
use crate::base::root::Root;
use crate::base::{git, paths};
use crate::document::generated::find_block;
use crate::document::{FileRole, Relation};
use crate::index::Entry;

/// Outside the tree, so many unlinked pages in one folder, if they are most of it, are a collection that is browsed
/// or that a tool reads.
const MIN_COLLECTION: usize = 5;
/// How many names one call of git looks for, to stay within any system's limit on arguments.
const NAMES_PER_CALL: usize = 200;

/// Entities and documents with a state are found by query, so only plain pages count.
pub(super) fn unlinked<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let is_plain_page = |entry: &Entry| {
        entry.role() == FileRole::Document
            && (entry.id().or(entry.kind()).or(entry.state())).is_none()
            && !survey.rules.is_found_by_convention(*entry)
            && !survey.is_record(*entry)
    };
    let mut pages: Vec<Entry> = survey
        .subjects
        .iter()
        .copied()
        .filter(is_plain_page)
        .collect();
    // The cheaper tests come first, and most projects have no page left for the others.
    let tests = [
        keep_unlinked,
        keep_outside_collections,
        keep_outside_navigation,
        keep_old,
        keep_unnamed,
        keep_unused_by_code,
    ];
    for test in tests {
        if !pages.is_empty() {
            test(survey, &mut pages);
        }
    }
    let found = |page: Entry<'a>| {
        let reason = format!(
            "nothing links to it or names it; unchanged {}",
            survey.age(page)?
        );
        Some(Match::whole(page, GroomRule::Unlinked, reason))
    };
    pages.into_iter().filter_map(found).collect()
}

/// A site's routes are no paths in the project, so a link that leads to no file counts for every
/// page of that name.
fn keep_unlinked<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let graph = &survey.graph;
    let linked = graph.cited_by(|edge| !edge.from.is_archived());
    let routes = graph.edges().filter(|edge| {
        edge.link.relation == Relation::File
            && !edge.from.is_archived()
            && graph.targets(edge.link).is_empty()
    });
    let route_names: HashSet<&str> = routes.map(|edge| paths::stem(edge.link.target)).collect();
    pages.retain(|page| {
        !linked.contains_key(page) && !route_names.contains(paths::stem(page.path()))
    });
}

fn keep_outside_collections<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let by_folder = |entries: &[Entry<'a>]| {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        entries
            .iter()
            .for_each(|entry| *counts.entry(paths::parent(entry.path())).or_default() += 1);
        counts
    };
    let (unlinked, all) = (by_folder(pages), by_folder(survey.graph.entries()));
    pages.retain(|page| {
        let folder = paths::parent(page.path());
        page.is_in_tree()
            || unlinked[folder] < MIN_COLLECTION
            || unlinked[folder] * 2 <= all[folder]
    });
}

/// Notes on a source file are found beside it.
fn keep_outside_navigation<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let sites = survey.sites();
    pages.retain(|page| {
        !sites.is_in_navigation(page.path()) && !sites.files.has_namesake(page.path())
    });
}

fn keep_old<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let days = survey.rules.threshold("unlinked_age_days");
    pages.retain(|page| survey.aged(*page, days).is_some());
}

/// A path in backticks or an import leads a reader to a page too, and the index holds neither.
fn keep_unnamed<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let root = survey.view.root();
    let documents = survey
        .graph
        .entries()
        .par_iter()
        .filter(|entry| !entry.is_archived());
    let names: Vec<String> = documents
        .flat_map_iter(|entry| names_in(root, entry.path()))
        .collect();
    let names: HashSet<String> = names.into_iter().collect();
    pages.retain(|page| !names.contains(last_word(paths::name(page.path()))));
}

/// A script, a workflow or a manifest may read a page, as it would any other data.
fn keep_unused_by_code<'a>(survey: &Survey<'a>, pages: &mut Vec<Entry<'a>>) {
    let mut used = HashSet::default();
    for batch in pages.chunks(NAMES_PER_CALL) {
        let mut arguments = vec![
            "grep",
            "--no-color",
            "--no-line-number",
            "--no-column",
            "-I",
            "-h",
            "-o",
            "-F",
        ];
        arguments.extend(
            batch
                .iter()
                .flat_map(|page| ["-e", paths::name(page.path())]),
        );
        arguments.extend(["--", ":!*.md", ":!*.mdx", ":!*.markdown", ":!*.jsonl"]);
        // Git also fails when it finds nothing.
        let found = git::line(survey.view.root(), &arguments).unwrap_or_default();
        used.extend(found.lines().map(String::from));
    }
    pages.retain(|page| !used.contains(paths::name(page.path())));
}

/// The names of the other Markdown files that stand anywhere in the file at `path`.
fn names_in(root: &Root, path: &str) -> Vec<String> {
    /// Longer than any extension of a Markdown file.
    const MAX_EXTENSION: usize = 10;
    let mut text = root.read(path).unwrap_or_default();
    if FileRole::of(path) == FileRole::Page {
        text.replace_range(find_block(&text).ok().flatten().unwrap_or_default(), "");
    }
    let name_at = |dot: usize| {
        let letters = text[dot + 1..]
            .bytes()
            .take(MAX_EXTENSION)
            .take_while(u8::is_ascii_alphabetic)
            .count();
        last_word(&text[..dot + 1 + letters])
    };
    let names = memchr::memmem::find_iter(text.as_bytes(), ".m").map(name_at);
    names
        .filter(|name| paths::is_markdown(name) && *name != paths::name(path))
        .map(String::from)
        .collect()
}

/// The end of a file name, after any space in it, however that is written.
fn last_word(text: &str) -> &str {
    const MAX_NAME_CHARS: usize = 255;
    let is_inner = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let bytes: usize = text
        .chars()
        .rev()
        .take(MAX_NAME_CHARS)
        .take_while(is_inner)
        .map(char::len_utf8)
        .sum();
    let (before, word) = text.split_at(text.len() - bytes);
    if before.ends_with('%') {
        word.get(2..).unwrap_or(word)
    } else {
        word
    }
}
