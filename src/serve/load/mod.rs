//! `load`: the sections that best serve a task, within a hard token cap.

mod blocks;
mod choose;
mod render;
mod sources;

use std::fmt;

use foldhash::HashSet;
use serde::Serialize;

use self::choose::{Chooser, Opened};
use self::render::Renderer;
use crate::base::error::Result;
use crate::document::{Document, FileRole};
use crate::find::filter::Filter;
use crate::hosts::survey;
use crate::index::{Entry, View};

/// The most documents that are read. Any others are named as omitted.
const OPENED: usize = 40;

/// What to load.
#[derive(Clone, Debug)]
pub struct LoadRequest {
    /// The task, in plain prose.
    pub task: String,
    /// The most that the printed answer may cost.
    pub tokens: usize,
    /// A source file, which need not exist yet. What applies to it or mentions it comes first.
    pub for_path: Option<String>,
    /// Documents that the reader already has.
    pub skip: Vec<String>,
    /// Which documents to consider.
    pub filter: Filter,
    /// Whether to rank by meaning too; `None` leaves that to the config.
    pub semantic: Option<bool>,
}

impl LoadRequest {
    /// The cap where none is given.
    pub const DEFAULT_TOKENS: usize = 2000;

    /// A request for `task` over the whole tree.
    pub fn new(task: impl Into<String>) -> Self {
        Self {
            task: task.into(),
            tokens: Self::DEFAULT_TOKENS,
            for_path: None,
            skip: Vec::new(),
            filter: Filter::default(),
            semantic: None,
        }
    }
}

/// The answer to [`run`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct LoadReport {
    /// The cost of the answer as it prints, headers and footer included.
    pub tokens: usize,
    /// The cap.
    pub limit: usize,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// The loaded text, in reading order.
    pub parts: Vec<Part>,
    /// The next best documents, of which nothing, or not the best match, was loaded.
    pub omitted: Vec<Omitted>,
    /// How the task was relaxed, or why nothing matched.
    pub notes: Vec<String>,
    #[serde(skip)]
    printed: String,
}

/// A run of whole lines from one document.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// The document.
    pub path: String,
    /// The first line, counted from 1.
    pub start_line: usize,
    /// The last line.
    pub end_line: usize,
    /// The headings above it, outermost first.
    pub trail: Vec<String>,
    /// Whether it starts or ends inside a section.
    pub cut: bool,
    /// The cost of `text`.
    pub tokens: usize,
    /// The lines.
    pub text: String,
    /// Its document's score against the best one's, from 0 to 1.
    #[serde(skip)]
    pub(crate) relevance: f32,
}

/// A document that did not fit.
#[derive(Clone, Debug, Serialize)]
pub struct Omitted {
    /// Its path.
    pub path: String,
    /// The cost of all of it.
    pub tokens: usize,
}

/// The sections that best serve a task. Nothing that is always loaded is sent again.
pub fn run(view: View, request: &LoadRequest) -> Result<LoadReport> {
    load_among(view, request, &|_| true)
}

/// Like [`run`], from only those documents that `admits` lets in.
pub(crate) fn load_among(
    view: View,
    request: &LoadRequest,
    admits: &dyn Fn(Entry) -> bool,
) -> Result<LoadReport> {
    let (loaded, seen) = already_loaded(view)?;
    let mut sources = sources::sources(view, request, &loaded, admits)?;
    let unopened = sources.list.split_off(sources.list.len().min(OPENED));
    let mut documents = Vec::new();
    for source in sources.list {
        match view.outline(source.entry) {
            Ok(outline) => {
                let header_tokens = view.tokenizer().count(&render::header(view, source.entry));
                documents.push(Opened { source, outline, header_tokens });
            }
            Err(error) => sources.notes.push(format!("Left out: {error}")),
        }
    }
    let unopened = unopened.iter().map(|source| source.entry).collect();
    let mut renderer = Renderer {
        too_long: Vec::new(),
        view: view,
        documents: &documents,
        unopened,
        notes: sources.notes,
        limit: request.tokens,
    };
    let picks;
    (picks, renderer.too_long) =
        Chooser::new(&documents, &sources.words, view.tokenizer(), seen, renderer.room()).choose();
    Ok(renderer.within_limit(&picks))
}

/// The paths of what every session starts with, and the fingerprints of its blocks.
fn already_loaded(view: View) -> Result<(Vec<String>, HashSet<u64>)> {
    let (mut paths, mut seen) = (Vec::new(), HashSet::default());
    for file in survey::survey_always_loaded(view)?.files {
        let document = Document::parse(&file.path, file.text, FileRole::of(&file.path), view.tokenizer());
        let outline = &document.outline;
        let blocks = (0..outline.passages.len()).flat_map(|index| blocks::blocks(outline, index, true));
        seen.extend(blocks.filter_map(|block| blocks::fingerprint(&outline.text[block])));
        paths.push(view.root().real(&document.path)?.into());
    }
    Ok((paths, seen))
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printed)
    }
}
