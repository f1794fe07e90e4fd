//! Links and references that lead nowhere. A mention in prose is neither.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::Scope;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::git::Absent;
use crate::base::{paths, text};
use crate::document::{Document, FileRole, Link, Relation};
use crate::find::graph::Graph;
use crate::index::{Entry, View};
use crate::upkeep::check::tree;

/// What stands where a link's target would, in an example.
const PLACEHOLDERS: [&str; 5] = ["url", "link", "path", "href", "..."];
/// The folders of a skill that hold files for others to copy and fill in.
const TEMPLATE_FOLDERS: [&str; 3] = ["assets", "templates", "examples"];

/// The Markdown files that are to be checked although they are not indexed.
pub(super) fn unindexed_documents(view: View, scope: &Scope, loaded: &[String]) -> Vec<Document> {
    let mut wanted: Vec<_> =
        loaded.iter().chain(&scope.0).filter_map(|it| view.root().real(it).ok()).collect();
    wanted.sort();
    wanted.dedup();
    wanted.retain(|path| paths::is_markdown(path) && !view.is_indexed(path));
    let documents = wanted.iter().filter_map(|path| view.parse_file(path, view.tokenizer()).ok());
    documents.filter(|document| !document.private).collect()
}

pub(super) fn link_breaches(view: View, graph: &Graph, unindexed: &[Document]) -> Vec<Diagnostic> {
    let prefixes = LazyCell::new(|| {
        graph
            .entries()
            .iter()
            .filter_map(|it| id_prefix(it.id().or_else(|| numbered_name(it.path()))?))
            .collect::<HashSet<_>>()
    });
    let uses_wiki_links = LazyCell::new(|| {
        graph.edges().any(|edge| edge.link.relation == Relation::Wiki && !graph.targets(edge.link).is_empty())
    });
    let absent = LazyCell::new(|| Absent::of(view.root()));
    let mut on_disk: HashMap<String, bool> = HashMap::default();
    // Only a link that leads to no document comes here.
    let mut judge = |path: &str, Link { target, line, relation }: Link<&str>| {
        let (rule, message) = match relation {
            Relation::File if is_placeholder(target) => return None,
            Relation::File if *on_disk.entry(target.into()).or_insert_with(|| is_on_disk(view, target)) => {
                return None;
            }
            Relation::File if absent.may_hold(target) => return None,
            Relation::File => (Rule::BrokenLink, format!("links to {target}, which does not exist")),
            // `[[ -f x ]]` and `[[bin]]` are no links in a tree that has none, and an image is no document.
            Relation::Wiki if *uses_wiki_links && !target.contains('.') => {
                (Rule::BrokenLink, format!("links to [[{target}]], which is no document"))
            }
            Relation::Wiki | Relation::Mention => return None,
            // An earlier version of a document, as `SCHEMA-role@1.0.0`, is not expected to be there.
            _ if target.contains('@') => return None,
            // `UTF-8` is shaped like an ID too.
            _ if id_prefix(target).is_some_and(|prefix| {
                FORMAT.kind_with_prefix(&prefix).is_some() || prefixes.contains(&prefix)
            }) =>
            {
                (Rule::BrokenReference, format!("refers to {target}, which no document has as its ID"))
            }
            _ => return None,
        };
        Some(Diagnostic::new(path, line, rule, message))
    };

    let mut breaches = Vec::new();
    for entry in graph.entries().iter().filter(|entry| is_maintained(**entry)) {
        let dangling = entry
            .links()
            .filter(|link| link.relation != Relation::Mention && graph.targets(*link).is_empty());
        breaches.extend(dangling.filter_map(|link| judge(entry.path(), link)));
    }
    for Document { path, links, problems, .. } in unindexed {
        for link in links.iter().filter(|link| graph.find(link).is_empty()) {
            breaches
                .extend(judge(path, Link { target: &link.target, line: link.line, relation: link.relation }));
        }
        breaches.extend(problems.iter().map(|problem| tree::breach_of(view, problem.clone())));
    }
    breaches
}

/// Site generators let a link leave out the extension.
fn is_on_disk(view: View, target: &str) -> bool {
    view.root().exists(target) || view.root().exists(&format!("{target}.md"))
}

/// Whether anyone keeps a document's links true. Logs and archives are history, and a template's
/// links are meant for where it will be copied.
fn is_maintained(entry: Entry) -> bool {
    let is_template = || {
        let mut folders = paths::parent(entry.path()).split('/');
        entry.role() == FileRole::Resource
            && (folders.any(|it| TEMPLATE_FOLDERS.contains(&it))
                || entry.path().to_lowercase().contains("template"))
    };
    !entry.is_private() && !entry.is_event() && !entry.is_put_away() && !is_template()
}

fn is_placeholder(target: &str) -> bool {
    target.contains(['{', '<', '$', '*']) || PLACEHOLDERS.contains(&text::key(paths::name(target)).as_str())
}

fn id_prefix(id: &str) -> Option<String> {
    Some(id.split_once('-')?.0.to_ascii_uppercase())
}

/// A file name that serves as an ID, such as `ADR-0042-queues`.
fn numbered_name(path: &str) -> Option<&str> {
    let stem = paths::stem(path);
    stem.split_once('-')?.1.starts_with(|c: char| c.is_ascii_digit()).then_some(stem)
}
