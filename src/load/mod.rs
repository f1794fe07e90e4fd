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
use crate::{Document, Entry, Filter, Result, Role, Snapshot};

/// The most documents that are read. Any others are named as omitted.
const OPENED: usize = 40;

/// What to load.
#[derive(Clone, Debug)]
pub struct Load {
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

impl Load {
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

/// The answer to [`Snapshot::load`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Loaded {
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

impl Snapshot {
    /// The sections that best serve a task. Nothing that is always loaded is sent again.
    pub fn load(&self, request: &Load) -> Result<Loaded> {
        self.load_among(request, &|_| true)
    }

    /// Like [`Snapshot::load`], from only those documents that `admits` lets in.
    pub(crate) fn load_among(&self, request: &Load, admits: &dyn Fn(Entry) -> bool) -> Result<Loaded> {
        let (loaded, seen) = self.already_loaded()?;
        let mut sources = self.sources(request, &loaded, admits)?;
        let unopened = sources.list.split_off(sources.list.len().min(OPENED));
        let mut documents = Vec::new();
        for source in sources.list {
            match self.outline(source.entry) {
                Ok(outline) => {
                    let header_tokens = self.tokenizer().count(&render::header(self, source.entry));
                    documents.push(Opened { source, outline, header_tokens });
                }
                Err(error) => sources.notes.push(format!("Left out: {error}")),
            }
        }
        let unopened = unopened.iter().map(|source| source.entry).collect();
        let mut renderer = Renderer {
            too_long: Vec::new(),
            snapshot: self,
            documents: &documents,
            unopened,
            notes: sources.notes,
            limit: request.tokens,
        };
        let picks;
        (picks, renderer.too_long) =
            Chooser::new(&documents, &sources.words, self.tokenizer(), seen, renderer.room()).choose();
        Ok(renderer.within_limit(&picks))
    }

    /// The paths of what every session starts with, and the fingerprints of its blocks.
    fn already_loaded(&self) -> Result<(Vec<String>, HashSet<u64>)> {
        let (mut paths, mut seen) = (Vec::new(), HashSet::default());
        for file in self.survey_always_loaded()?.files {
            let document = Document::parse(&file.path, file.text, Role::of(&file.path), self.tokenizer());
            let outline = &document.outline;
            let blocks = (0..outline.passages.len()).flat_map(|index| blocks::blocks(outline, index, true));
            seen.extend(blocks.filter_map(|block| blocks::fingerprint(&outline.text[block])));
            paths.push(self.root.real(&document.path)?);
        }
        Ok((paths, seen))
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printed)
    }
}
