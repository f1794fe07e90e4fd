//! Wiki links and IDs in fields that name no document. An ID in prose is only a mention.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::survey::Survey;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::paths;
use crate::document::{Link, Relation};
use crate::find::graph::Graph;

pub fn broken_references(survey: &Survey) -> Vec<Diagnostic> {
    let graph = &survey.graph;
    let prefixes = LazyCell::new(|| id_prefixes(graph));
    let uses_wiki_links = LazyCell::new(|| {
        graph.edges().any(|edge| {
            edge.link.relation == Relation::Wiki && !graph.targets(edge.link).is_empty()
        })
    });
    let judge = |path: &str,
                 Link {
                     target,
                     line,
                     relation,
                 }: Link<&str>| {
        if relation == Relation::Wiki {
            // `[[ -f x ]]` and `[[bin]]` are no links in a tree that has none, and an image is no document.
            let is_broken = !target.contains('.') && *uses_wiki_links;
            let message = format!("links to [[{target}]], which is no document");
            return is_broken.then(|| Diagnostic::new(path, line, Rule::BrokenLink, message));
        }
        // `UTF-8` is shaped like an ID too, and an earlier version, as `SCHEMA-role@1.0.0`, is not kept.
        let prefix = id_prefix(target).filter(|_| !target.contains('@'))?;
        let is_broken = FORMAT.kind_with_prefix(&prefix).is_some() || prefixes.contains(&prefix);
        let message = format!("refers to {target}, which no document has as its ID");
        is_broken.then(|| Diagnostic::new(path, line, Rule::BrokenReference, message))
    };
    let is_by_name = |relation| !matches!(relation, Relation::File | Relation::Mention);

    let mut found = Vec::new();
    for entry in survey.maintained() {
        let dangling = entry
            .links()
            .filter(|link| is_by_name(link.relation) && graph.targets(*link).is_empty());
        found.extend(dangling.filter_map(|link| judge(entry.path(), link)));
    }
    for document in &survey.unindexed {
        for link in document
            .links
            .iter()
            .filter(|link| is_by_name(link.relation) && graph.find(link).is_empty())
        {
            found.extend(judge(
                &document.path,
                Link {
                    target: &link.target,
                    line: link.line,
                    relation: link.relation,
                },
            ));
        }
    }
    found
}

/// The prefixes that the project's own IDs have.
fn id_prefixes(graph: &Graph) -> HashSet<String> {
    let ids = graph
        .entries()
        .iter()
        .filter_map(|entry| entry.id().or_else(|| numbered_name(entry.path())));
    ids.filter_map(id_prefix).collect()
}

fn id_prefix(id: &str) -> Option<String> {
    Some(id.split_once('-')?.0.to_ascii_uppercase())
}

/// A file name that serves as an ID, such as `ADR-0042-queues`.
fn numbered_name(path: &str) -> Option<&str> {
    let stem = paths::stem(path);
    stem.split_once('-')?
        .1
        .starts_with(|c: char| c.is_ascii_digit())
        .then_some(stem)
}
