//! What the budget's web page shows: the sessions, and a map of the project's documents.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{BudgetReport, BudgetRequest};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::Section;
use crate::edit;
use crate::hosts::Host;
use crate::index::{Entry, View};

/// The answer to [`budget_page`]. It prints as one HTML file that loads nothing else.
#[derive(Clone, Debug)]
pub struct BudgetPage {
    pub(crate) project: String,
    pub(crate) sessions: Vec<BudgetReport>,
    /// How the map is counted, and then the other tokenizers of the sessions.
    pub(crate) tokenizers: Vec<Tokenizer>,
    /// In path order.
    pub(crate) documents: Vec<MappedDocument>,
    /// For each file that is loaded whole, the path of its document, which differs for a link.
    pub(crate) links: HashMap<String, String>,
    pub(crate) left_off: LeftOff,
}

/// A document on the map.
#[derive(Clone, Debug)]
pub(crate) struct MappedDocument {
    pub path: String,
    pub title: String,
    pub sections: Vec<Section>,
    /// For each of the page's tokenizers: its cost, then the cost of each section by itself.
    pub costs: Vec<Vec<usize>>,
}

/// How many documents are not on the map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeftOff {
    pub private: usize,
    pub archived: usize,
    pub unreadable: usize,
}

/// A page with `budget`, the answer to `request`, and a treemap of the project. With the
/// always-load set it shows every host, as a reader may use one that the project has no files for.
pub fn budget_page(
    view: View,
    budget: &BudgetReport,
    request: &BudgetRequest,
) -> Result<BudgetPage> {
    let mut sessions: Vec<BudgetReport> = budget.sessions().into_iter().cloned().collect();
    if budget.agent.is_none() {
        let is_absent = |host: &crate::hosts::Host| {
            budget.agents.iter().all(|known| known.agent != Some(*host))
        };
        let request = BudgetRequest {
            tokenizer: None,
            ..request.clone()
        };
        sessions.extend(super::of_hosts(
            view,
            Host::all().filter(is_absent),
            &request,
        )?);
    }
    let mut tokenizers = vec![if sessions.len() == 1 {
        budget.tokenizer
    } else {
        request.tokenizer.unwrap_or(view.tokenizer())
    }];
    for session in &sessions {
        if !tokenizers.contains(&session.tokenizer) {
            tokenizers.push(session.tokenizer);
        }
    }

    let (private, public): (Vec<_>, Vec<_>) = view
        .unrestricted()
        .entries()
        .partition(|entry| entry.is_private());
    let (archived, live): (Vec<_>, Vec<_>) =
        public.into_iter().partition(|entry| entry.is_archived());
    let mut documents: Vec<_> = live
        .par_iter()
        .filter_map(|entry| map_entry(view, *entry, &tokenizers))
        .collect();
    let left_off = LeftOff {
        private: private.len(),
        archived: archived.len(),
        unreadable: live.len() - documents.len(),
    };

    // A loaded file may lie outside the index, and is what a reader looks for first.
    let links = real_paths(view, &sessions);
    let unindexed: HashSet<&String> = links
        .values()
        .filter(|real| !view.is_indexed(real))
        .collect();
    documents.extend(
        unindexed
            .into_iter()
            .filter_map(|path| map_file(view, path, &tokenizers)),
    );
    documents.sort_unstable_by(|one, other| one.path.cmp(&other.path));

    let project = view
        .root()
        .path()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into();
    Ok(BudgetPage {
        project,
        sessions,
        tokenizers,
        documents,
        links,
        left_off,
    })
}

impl BudgetPage {
    /// Writes the page atomically. It replaces an HTML file or an empty one, and nothing else.
    pub fn write(&self, file: &Path) -> Result<()> {
        let name = file.to_string_lossy();
        let is_page = paths::has_extension(&name, &["html", "htm"]);
        if file
            .symlink_metadata()
            .is_ok_and(|old| !old.is_file() || (old.len() > 0 && !is_page))
        {
            return Err(
                Error::invalid(format!("{name} exists, and is not a plain HTML file"))
                    .with_hint("name a file such as budget.html, or `-` for standard output"),
            );
        }
        let written = edit::write_output(file, self.to_string().as_bytes());
        written.map_err(|cause| {
            Error::invalid(format!("cannot write {name}: {cause}")).with_cause(cause)
        })
    }
}

/// Where each file that a session loads whole really is, unless it is hidden.
fn real_paths(view: View, sessions: &[BudgetReport]) -> HashMap<String, String> {
    let files = sessions
        .iter()
        .flat_map(|budget| &budget.files)
        .filter(|file| file.is_whole());
    let paths: HashSet<&String> = files.map(|file| &file.path).collect();
    let shown = paths
        .into_iter()
        .filter(|path| view.hides_path(path).is_none());
    shown
        .filter_map(|path| Some((path.clone(), view.root().real(path).ok()?.into())))
        .collect()
}

fn map_entry(view: View, entry: Entry, tokenizers: &[Tokenizer]) -> Option<MappedDocument> {
    // An image among a skill's resources has no text to read.
    let outline = if entry.tokens() == 0 {
        None
    } else {
        Some(view.outline(entry).ok()?)
    };
    let (text, sections) = outline
        .as_ref()
        .map(|outline| (&*outline.text, outline.sections()))
        .unwrap_or_default();
    let costs = costs_of(
        text,
        &sections,
        entry.tokens(),
        view.tokenizer(),
        tokenizers,
    );
    Some(MappedDocument {
        path: entry.path().into(),
        title: entry.title().into(),
        sections,
        costs,
    })
}

fn map_file(view: View, path: &str, tokenizers: &[Tokenizer]) -> Option<MappedDocument> {
    let document = view
        .parse_file(path, view.tokenizer())
        .ok()
        .filter(|document| !document.private)?;
    let sections = document.outline.sections();
    let costs = costs_of(
        &document.outline.text,
        &sections,
        document.tokens,
        view.tokenizer(),
        tokenizers,
    );
    Some(MappedDocument {
        path: document.path,
        title: document.title,
        sections,
        costs,
    })
}

/// The costs of a text by each of the `wanted` tokenizers, given those by `known`.
fn costs_of(
    text: &str,
    sections: &[Section],
    tokens: usize,
    known: Tokenizer,
    wanted: &[Tokenizer],
) -> Vec<Vec<usize>> {
    let costs = |tokenizer: &Tokenizer| -> Vec<usize> {
        if *tokenizer == known {
            return [tokens]
                .into_iter()
                .chain(sections.iter().map(|section| section.own_tokens))
                .collect();
        }
        let parts = sections.iter().map(|section| &text[section.own.clone()]);
        [text]
            .into_iter()
            .chain(parts)
            .map(|part| tokenizer.count(part))
            .collect()
    };
    wanted.iter().map(costs).collect()
}
