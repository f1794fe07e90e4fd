//! What every rule needs to know: which documents are in scope, their age, and who needs them.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::history::{Change, History};
use super::needed::needed;
use super::rules::{RULESET, Rules};
use super::{Candidate, GroomAction, GroomRule};
use crate::base::config::FORMAT;
use crate::base::date::{day_of, days_between};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::counted;
use crate::document::conventions::{self, Convention};
use crate::document::{Document, FileRole, Status};
use crate::find::graph::{self, Graph};
use crate::find::handover;
use crate::index::{Entry, View};
use crate::upkeep::sites::{self, Sites};

pub(super) struct Survey<'a> {
    pub view: View<'a>,
    pub rules: Rules,
    pub graph: Graph<'a>,
    pub now: Timestamp,
    /// What is loaded at session start, by the config or by any host.
    pub loaded: &'a [Document],
    /// The Markdown files that lie outside the indexed folders.
    pub outside: Vec<String>,
    /// The documents that a rule may pick, in file order.
    pub subjects: Vec<Entry<'a>>,
    /// The documents that a rule would have needed a date for.
    pub undated: RefCell<HashSet<Entry<'a>>>,
    /// For each document that unfinished work or an instruction file points to, who does.
    needed: OnceCell<HashMap<Entry<'a>, String>>,
    /// The newest handover in the log, which `start` prints.
    handover: Option<Entry<'a>>,
    history: OnceCell<Result<History>>,
    site_roots: Vec<String>,
    sites: OnceCell<Sites<'a>>,
}

/// How long a document has been left alone.
#[derive(Clone, Copy)]
pub(super) struct Age {
    pub since: Timestamp,
    pub days: usize,
    is_from_git: bool,
}

/// What one rule has against one whole document.
pub(super) struct Match<'a> {
    pub entry: Entry<'a>,
    pub rule: GroomRule,
    pub reason: String,
    pub tokens: usize,
}

impl<'a> Match<'a> {
    /// A match whose gain is all of the document.
    pub fn whole(entry: Entry<'a>, rule: GroomRule, reason: String) -> Self {
        Self {
            entry,
            rule,
            reason,
            tokens: entry.tokens(),
        }
    }
}

impl<'a> Survey<'a> {
    pub fn new(view: View<'a>, loaded: &'a [Document], now: Timestamp) -> Result<Self> {
        let rules = Rules::of(view.config())?;
        let graph = graph::graph(view);
        let entry_of = |document: &Document| {
            view.unrestricted()
                .entry(&view.root().real(&document.path).ok()?)
        };
        let always_loaded: HashSet<Entry> = loaded.iter().filter_map(entry_of).collect();
        let is_subject = |entry: &Entry| {
            let path = entry.path();
            matches!(entry.role(), FileRole::Document | FileRole::Skill)
                && !(entry.is_private() || entry.is_put_away() || entry.is_pinned())
                && !(always_loaded.contains(entry) || rules.untouched.is_match(path))
                && !(FORMAT.layout.is_foreign(path) || path == view.config().index.map)
        };
        Ok(Self {
            subjects: graph.entries().iter().copied().filter(is_subject).collect(),
            needed: OnceCell::new(),
            handover: handover::last_logged_handover(view.with_archived(false))?,
            outside: markdown_outside_roots(view)?,
            undated: RefCell::default(),
            history: OnceCell::new(),
            site_roots: sites::configured_roots(view.root(), view.config())?,
            sites: OnceCell::new(),
            view,
            rules,
            graph,
            now,
            loaded,
        })
    }

    /// Whether a rule may pick the document.
    pub fn is_subject(&self, entry: Entry) -> bool {
        self.subjects
            .binary_search_by(|subject| subject.file_order(entry))
            .is_ok()
    }

    /// Whether the document is kept word for word, and found without links: a decision, a
    /// specification, a part of a change, a changelog, or a copy for another version or language.
    pub fn is_record(&self, entry: Entry) -> bool {
        let path = entry.path();
        Convention::of(path).is_some_and(|convention| convention.is_record)
            || conventions::Change::of(path).is_some()
            || FORMAT.layout.is_changelog(path)
            || paths::lies_in_any(path, &RULESET.record_folders)
    }

    pub fn sites(&self) -> &Sites<'a> {
        self.sites
            .get_or_init(|| Sites::find(self.view.root(), &self.site_roots))
    }

    /// The document's age, if it is known to be at least `days`.
    pub fn aged(&self, entry: Entry<'a>, days: usize) -> Option<Age> {
        // Git can only make a dated document younger, so it need not be asked about a young one.
        let is_old = |age: &Age| age.days >= days && age.since <= self.now;
        if own_date(entry).is_some_and(|date| !is_old(&self.age_since(date))) {
            return None;
        }
        let age = self.age(entry);
        if age.is_none() {
            self.undated.borrow_mut().insert(entry);
        }
        age.filter(is_old)
    }

    pub fn age_since(&self, since: Timestamp) -> Age {
        Age {
            since,
            days: days_between(since, self.now),
            is_from_git: false,
        }
    }

    /// Whether git was asked for dates, and had none.
    pub fn lacks_history(&self) -> bool {
        self.history.get().is_some_and(Result::is_err)
    }

    /// Why the document must stay where it is, if it must.
    pub fn hold(&self, entry: Entry<'a>) -> Option<String> {
        if let Some(by) = self.needed.get_or_init(|| needed(self)).get(&entry) {
            Some(format!("{by} points to it"))
        } else if self.handover == Some(entry) {
            Some("it is the newest handover".into())
        } else if is_unfinished(entry) {
            Some(format!("it is {}", entry.state().unwrap_or_default()))
        } else if entry.role() == FileRole::Skill || self.rules.unmoved.is_match(entry.path()) {
            Some("another tool manages it".into())
        } else {
            None
        }
    }

    /// A candidate, unless the rule is turned off. Only an indexed document can be archived.
    pub fn part(
        &self,
        rule: GroomRule,
        path: &str,
        tokens: usize,
        reason: String,
    ) -> Option<Candidate> {
        let action = match self.rules.action(rule)? {
            GroomAction::Archive => GroomAction::Review,
            action => action,
        };
        Some(Candidate {
            path: path.into(),
            line: None,
            rule,
            action,
            reason,
            tokens,
            command: None,
        })
    }

    /// By the document's own dates. Where those do not tell of its last change, by git.
    pub fn age(&self, entry: Entry) -> Option<Age> {
        let own = own_date(entry);
        if entry.updated().or(entry.finished()).is_some() || (entry.is_event() && own.is_some()) {
            return own.map(|date| self.age_since(date));
        }
        let history = self
            .history
            .get_or_init(|| History::read(self.view.root(), &self.view.config().index.roots));
        let seen = match history
            .as_ref()
            .ok()
            .and_then(|history| history.of(entry.path()))
        {
            Some(Change::Added(time)) => Some(time).filter(|_| own.is_none()),
            Some(Change::Edited(time)) => Some(time),
            Some(Change::Uncommitted) => Some(self.now),
            None => None,
        };
        own.max(seen).map(|date| Age {
            is_from_git: seen > own,
            ..self.age_since(date)
        })
    }
}

/// The project's Markdown files that are not indexed only because they lie outside the roots.
pub(super) fn markdown_outside_roots(view: View) -> Result<Vec<String>> {
    let found = view.files_beside_roots(None)?.into_iter();
    let readable = found.filter(|file| file.fault.is_none() && paths::is_document(&file.path));
    let mut files: Vec<String> = readable.map(|file| file.path).collect();
    files.sort();
    Ok(files)
}

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = if self.is_from_git { ", by git" } else { "" };
        write!(
            f,
            "since {} ({}{source})",
            day_of(self.since),
            counted(self.days, "day")
        )
    }
}

/// How a report may name a document.
pub(super) fn name_of(entry: Entry<'_>) -> &str {
    name_of_file(entry.path(), entry.is_private())
}

pub(super) fn name_of_file(path: &str, is_private: bool) -> &str {
    if is_private {
        "a private document"
    } else {
        path
    }
}

pub(super) fn is_unfinished(entry: Entry) -> bool {
    matches!(entry.status(), Status::Active | Status::Open)
}

fn own_date(entry: Entry) -> Option<Timestamp> {
    entry.dated().max(entry.finished())
}
