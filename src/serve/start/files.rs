//! The files in the opening context, each reduced to what an agent needs of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;
use serde::Serialize;

use super::StartWarning;
use super::handover::Handover;
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::generated::{
    INDEX, MARKER_START, find_block, is_page_name, possibly_generated,
};
use crate::document::{FileRole, Frontmatter, Node, Status};
use crate::find::list::{self, Item, keep_first};
use crate::hosts::Via;
use crate::hosts::survey::{Loaded, Survey};
use crate::index::{Entry, View};
use crate::serve::pages::CurrentPages;

const LISTED_FOLDERS: usize = 30;
const LISTED_DOCUMENTS: usize = 12;

/// A file that a session should start with.
#[derive(Clone, Debug, Serialize)]
pub struct OpeningFile {
    /// Its path.
    pub path: String,
    /// The cost of what is given of it.
    pub tokens: usize,
    /// Why it belongs here.
    pub via: Via,
    #[serde(skip)]
    pub(crate) content: Content,
    #[serde(skip)]
    real: PathBuf,
}

/// What is given of a file.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Text(String),
    /// The newest handover: its frontmatter, which is often all that it has, and its body.
    Handover {
        about: Handover,
        fields: Node,
        body: String,
    },
    /// An index page: what people wrote there, and what its folder holds now. The block on disk
    /// may be out of date, and may name a document that has since been made private.
    Page {
        written: String,
        folder: FolderSummary,
    },
}

/// What one folder holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct FolderSummary {
    /// The largest folders in it, by name, each with its number of documents.
    pub folders: Vec<(String, usize)>,
    pub more_folders: usize,
    /// The newest documents in it that the opening context does not hold or list already.
    pub documents: Vec<Item>,
    pub more_documents: usize,
}

impl OpeningFile {
    pub(super) fn is(&self, handover: &Handover) -> bool {
        self.real == handover.real
    }

    pub(crate) fn is_page(&self) -> bool {
        matches!(self.content, Content::Page { .. })
    }
}

/// The always-load set and the handover, less what the host has sent by itself.
pub(super) fn gather(
    view: View,
    always: Survey,
    by_host: &Survey,
    handover: Option<&Handover>,
    tokenizer: Tokenizer,
    warnings: &mut Vec<StartWarning>,
) -> Vec<OpeningFile> {
    let loaded = always.files.iter().chain(by_host.whole_files());
    let mut present: HashSet<PathBuf> = loaded.map(|file| file.real.clone()).collect();
    let unloaded_handover = handover
        .filter(|handover| !handover.is_abandoned() && present.insert(handover.real.clone()));
    let opening_file = |path: String, real, via, content: Content| OpeningFile {
        tokens: tokenizer.count(&content.to_string()),
        path,
        via,
        content,
        real,
    };

    let pages = CurrentPages::new(view);
    let (mut files, hosts_texts) = (Vec::new(), by_host.texts());
    for Loaded {
        path,
        real,
        via,
        text,
        ..
    } in always.files
    {
        if hosts_texts.contains(text.trim()) {
            continue;
        }
        if view.hides_file(&path, &text).is_some() {
            warnings.push(StartWarning::Private {
                tokens: tokenizer.count(&text),
                path,
                tokenizer,
            });
            continue;
        }
        let real_path = view.root().strip(&real).unwrap_or_default();
        let content = match handover.filter(|handover| handover.real == real) {
            Some(handover) => handover_content(handover, &text),
            None if is_page_name(paths::name(&real_path)) && text.contains(MARKER_START) => {
                Content::Page {
                    written: outside_block(&text),
                    folder: summarise(view, paths::parent(&real_path), &present),
                }
            }
            None => {
                let current = pages.corrected(&real_path, &text);
                Content::Text(without_markers(current.as_deref().unwrap_or(&text)))
            }
        };
        files.push(opening_file(path, real, via, content));
    }
    if let Some(handover @ Handover { path, real, .. }) = unloaded_handover {
        match view.root().read(path) {
            Ok(text) => {
                let content = handover_content(handover, &text);
                files.push(opening_file(
                    path.clone(),
                    real.clone(),
                    Via::Handover,
                    content,
                ));
            }
            Err(error) => warnings.push(StartWarning::UnreadableHandover(error)),
        }
    }
    files.retain(|file| file.tokens > 0);
    files
}

fn handover_content(handover: &Handover, text: &str) -> Content {
    let frontmatter = Frontmatter::of_markdown(text);
    // Frontmatter that is not valid may have been read only in part.
    let (fields, body) = match frontmatter.fault {
        None => (frontmatter.fields, &text[frontmatter.body_start..]),
        Some(_) => (Node::default(), text),
    };
    Content::Handover {
        about: handover.clone(),
        fields,
        body: body.trim().into(),
    }
}

/// `text` without the comments that stand around and in ctxdex's block.
fn without_markers(text: &str) -> String {
    let Ok(Some(block)) = find_block(text) else {
        return text.into();
    };
    let inside = text[block.clone()].split_inclusive('\n');
    let inside: String = inside
        .filter(|line| !line.trim_start().starts_with(MARKER_START))
        .collect();
    [&text[..block.start], &inside, &text[block.end..]].concat()
}

/// The part of an index page that ctxdex did not generate.
fn outside_block(page: &str) -> String {
    let block = possibly_generated(page, INDEX).unwrap_or_default();
    [&page[..block.start], &page[block.end..]]
        .concat()
        .trim()
        .into()
}

fn summarise(view: View, folder: &str, present: &HashSet<PathBuf>) -> FolderSummary {
    let (mut counts, mut documents) = (BTreeMap::<&str, usize>::new(), Vec::new());
    // An index page is committed, so it is the same for every reader.
    let entries = view.with_private(false).entries_within(folder);
    for entry in
        entries.filter(|entry| matches!(entry.role(), FileRole::Document | FileRole::Skill))
    {
        match paths::below(entry.path(), folder).and_then(|rest| rest.split_once('/')) {
            Some((child, _)) => *counts.entry(child).or_default() += 1,
            None => documents.push(entry),
        }
    }
    let is_news = |entry: &Entry| {
        entry.status() != Status::Active
            && !present.contains(&view.root().path().join(entry.path()))
    };
    documents.retain(is_news);
    let more_documents = documents.len().saturating_sub(LISTED_DOCUMENTS);
    keep_first(&mut documents, LISTED_DOCUMENTS, list::newest_first);

    let mut folders: Vec<_> = counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count))
        .collect();
    let more_folders = folders.len().saturating_sub(LISTED_FOLDERS);
    folders.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    folders.truncate(LISTED_FOLDERS);
    folders.sort();
    let documents = documents
        .into_iter()
        .map(|entry| list::item(view, entry))
        .collect();
    FolderSummary {
        folders,
        more_folders,
        documents,
        more_documents,
    }
}
