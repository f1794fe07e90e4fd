//! `load`: the passages that best serve a task, within a hard token cap.
//!
//! [`sources`] ranks the units of the tree and adds the documents that are wanted whole. The
//! [`Chooser`] takes the best units for as long as they are worth their cost, each with the
//! [`context`] that makes it readable. [`assemble`] joins them into parts, and holds the printed
//! text to the cap by counting it.

mod assemble;
mod choose;
mod context;
mod known;
mod report;
mod sources;

use self::assemble::Assembler;
use self::choose::Chooser;
use self::known::Known;
pub use self::report::{Edge, Footer, LoadNote, LoadReport, Omitted, Part};
use self::sources::Sources;
use crate::base::error::{Error, Result};
use crate::find::filter::Filter;
use crate::index::{Entry, View};

/// With a task and no cap, this much is spent on giving the file's rules whole. The others are named.
const RULES_ALLOWANCE: usize = 150;
/// About what a line of the footer costs.
const FOOTER_LINE_TOKENS: usize = 20;

/// What to load.
#[derive(Clone, Debug)]
pub struct LoadRequest {
    /// The task, in plain prose.
    pub task: String,
    /// Room to fill with all that is relevant. With `None`, the answer stops when the rest is
    /// unlikely to help, and at [`LoadRequest::DEFAULT_TOKENS`] at the latest.
    pub tokens: Option<usize>,
    /// A source file, which need not exist yet. What governs it or mentions it is given too.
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
            tokens: None,
            for_path: None,
            skip: Vec::new(),
            filter: Filter::default(),
            semantic: None,
        }
    }

    fn limit(&self) -> usize {
        self.tokens.unwrap_or(Self::DEFAULT_TOKENS)
    }

    fn has_task(&self) -> bool {
        !self.task.trim().is_empty()
    }
}

/// Whom the passages are for.
#[derive(Clone, Copy)]
enum Reader {
    /// Someone who can easily ask again.
    Asker,
    /// An agent that is being briefed. The cap is room to be used only if it `fills_room`.
    Briefed { fills_room: bool },
}

/// The passages that best serve a task. Nothing that is always loaded is sent again.
pub fn run(view: View, request: &LoadRequest) -> Result<LoadReport> {
    run_printed_as(view, request, &LoadReport::to_string)
}

/// Like [`run`], where the cap holds for the text that `print` makes of the report.
pub fn run_printed_as(
    view: View,
    request: &LoadRequest,
    print: &dyn Fn(&LoadReport) -> String,
) -> Result<LoadReport> {
    load(view, request, &|_| true, Reader::Asker, print)
}

/// Like [`run`], for a briefing from only those documents that `admits` lets in. Unless it `fills_room`, it stops
/// when the rest is unlikely to help.
pub(crate) fn load_among(
    view: View,
    request: &LoadRequest,
    admits: &dyn Fn(Entry) -> bool,
    fills_room: bool,
) -> Result<LoadReport> {
    load(
        view,
        request,
        admits,
        Reader::Briefed { fills_room },
        &LoadReport::to_string,
    )
}

fn load(
    view: View,
    request: &LoadRequest,
    admits: &dyn Fn(Entry) -> bool,
    reader: Reader,
    print: &dyn Fn(&LoadReport) -> String,
) -> Result<LoadReport> {
    if !request.has_task() && request.for_path.is_none() {
        return Err(
            Error::invalid("nothing to load for").with_hint("give a task, a source file, or both")
        );
    }
    let known = Known::new(view, &request.skip)?;
    let sources = Sources::gather(view, request, &known, admits)?;
    let footer_lines = 1 + sources.notes.len() + sources.rules.len().min(1);
    let room = request.limit() - (footer_lines * FOOTER_LINE_TOKENS).min(request.limit() / 4);

    let mut chooser = Chooser::new(
        &sources.list,
        view.tokenizer(),
        known.into_fingerprints(),
        room,
    );
    for &named in &sources.named {
        chooser.take_from_start(named);
    }
    if request.has_task() {
        // The answer goes first, so that rules for every file cannot crowd it out.
        if sources.is_relevant && sources.named.is_empty() {
            chooser.take_likely_answers(reader);
        }
        chooser.take_whole_within(
            &sources.read_rules(),
            request.tokens.map_or(RULES_ALLOWANCE, |_| room),
        );
    } else {
        sources
            .read_rules()
            .into_iter()
            .for_each(|rule| chooser.take_from_start(rule));
        chooser.take_likely_answers(reader);
    }
    let fills_room = match reader {
        Reader::Asker => request.tokens.is_some(),
        Reader::Briefed { fills_room } => fills_room,
    };
    if sources.is_relevant && fills_room {
        chooser.take_all_relevant();
    }
    let picks = chooser.finish();
    Ok(Assembler {
        view,
        request,
        sources: &sources,
        print,
    }
    .within_limit(picks))
}
