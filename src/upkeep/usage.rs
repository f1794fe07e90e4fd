//! `usage`: what agents on this machine were offered, and what they read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::base::error::Result;
use crate::document::{FileRole, Status};
use crate::hosts::{Host, survey};
use crate::index::{Entry, View};
use crate::serve::session::record::{Event, Line, Records};

/// With fewer sessions, nothing is called frequent.
const MIN_SESSIONS: usize = 5;
/// A document that this share of sessions reads costs less if it is always loaded, since each read
/// also takes a turn of the model.
const FREQUENT_SHARE: f32 = 0.7;

/// Which sessions to count.
#[derive(Clone, Debug, Default)]
pub struct UsageRequest {
    /// Leave out what happened earlier.
    pub since: Option<Timestamp>,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct UsageReport {
    /// How many sessions are recorded. A sub-agent counts with its parent.
    pub sessions: usize,
    /// When the first of them began.
    #[serde(serialize_with = "as_text")]
    pub since: Option<Timestamp>,
    /// The documents that were offered or read, the most read first.
    pub documents: Vec<DocumentUse>,
    /// The documents that are read so often that they should be always loaded.
    pub frequent: Vec<String>,
    /// The current documents whose text reached no agent: skills first, then the costliest.
    pub unused: Vec<Unused>,
    /// Whether the costs are estimates.
    pub estimated: bool,
    /// The folder that holds the records.
    pub folder: String,
    /// Why some records could not be read.
    pub problems: Vec<String>,
}

/// How one document was used.
#[derive(Clone, Debug, Serialize)]
pub struct DocumentUse {
    /// The document.
    pub path: String,
    /// In how many sessions it was suggested, or given as a rule.
    pub offered: usize,
    /// In how many an agent fetched some of it.
    pub read: usize,
    /// When its text last reached an agent, in either way.
    #[serde(serialize_with = "as_text")]
    pub last_used: Option<Timestamp>,
    /// The cost of all of it.
    pub tokens: usize,
}

/// A document that no agent has had.
#[derive(Clone, Debug, Serialize)]
pub struct Unused {
    /// The document.
    pub path: String,
    /// Whether it is a skill, whose description a host may list in every session.
    pub is_skill: bool,
    /// The cost of all of it.
    pub tokens: usize,
}

/// The sessions in which each thing happened to one document.
#[derive(Default)]
struct Tally<'r> {
    offered: BTreeSet<&'r str>,
    read: BTreeSet<&'r str>,
    last_used: Option<i64>,
}

/// Sums up the records of this project's sessions.
pub fn run(view: View, request: &UsageRequest) -> Result<UsageReport> {
    let records = Records::of(view.root())?;
    let stored = records.all()?;
    let mut problems = Vec::new();
    let mut lines: Vec<(&str, &Line)> = Vec::new();
    for record in &stored {
        match &record.lines {
            Ok(recorded) => {
                lines.extend(recorded.iter().map(|line| (record.session.as_str(), line)))
            }
            Err(error) => problems.push(error.to_string()),
        }
    }
    problems.sort();
    lines.retain(|(_, line)| {
        request
            .since
            .is_none_or(|since| line.at >= since.as_second())
    });

    let sessions = lines
        .iter()
        .map(|(session, _)| session)
        .collect::<BTreeSet<_>>()
        .len();
    let documents = documents(view, &lines);
    let always_loaded = always_loaded(view)?;
    let is_frequent = |document: &&DocumentUse| {
        sessions >= MIN_SESSIONS
            && document.read as f32 >= FREQUENT_SHARE * sessions as f32
            && !always_loaded.contains(&document.path)
    };
    Ok(UsageReport {
        sessions,
        since: lines.iter().map(|(_, line)| line.at).min().and_then(time),
        frequent: documents
            .iter()
            .filter(is_frequent)
            .map(|document| document.path.clone())
            .collect(),
        unused: if sessions == 0 {
            Vec::new()
        } else {
            unused(view, &documents, &always_loaded)
        },
        documents,
        estimated: view.tokenizer().is_estimate(),
        folder: records.folder().display().to_string(),
        problems,
    })
}

/// A document that has since gone, or become private, is left out.
fn documents(view: View, lines: &[(&str, &Line)]) -> Vec<DocumentUse> {
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (session, line) in lines {
        let Some(span) = line.event.span() else {
            continue;
        };
        let tally = tallies.entry(&span.path).or_default();
        let sessions = if matches!(line.event, Event::Read(_)) {
            &mut tally.read
        } else {
            &mut tally.offered
        };
        sessions.insert(session);
        if !matches!(line.event, Event::Offered(_)) {
            tally.last_used = tally.last_used.max(Some(line.at));
        }
    }
    let summed = |(path, tally): (&str, Tally)| {
        Some(DocumentUse {
            path: path.into(),
            offered: tally.offered.len(),
            read: tally.read.len(),
            last_used: tally.last_used.and_then(time),
            tokens: view.entry(path)?.tokens(),
        })
    };
    let mut documents: Vec<DocumentUse> = tallies.into_iter().filter_map(summed).collect();
    documents.sort_by_key(|document| Reverse((document.read, document.offered)));
    documents
}

/// What the config lists, and the instruction files that the project's hosts load by themselves.
fn always_loaded(view: View) -> Result<BTreeSet<String>> {
    let mut files = survey::survey_always_loaded(view)?.files;
    for host in Host::in_use(view.root()) {
        let by_host = survey::survey(view, host, "", false)?.files;
        files.extend(by_host.into_iter().filter(|file| !file.is_listed()));
    }
    Ok(files.into_iter().map(|file| file.path).collect())
}

fn unused(view: View, documents: &[DocumentUse], always_loaded: &BTreeSet<String>) -> Vec<Unused> {
    let used = documents
        .iter()
        .filter(|document| document.last_used.is_some());
    let used: BTreeSet<&str> = used.map(|document| document.path.as_str()).collect();
    let is_unused = |entry: &Entry| {
        matches!(entry.role(), FileRole::Document | FileRole::Skill)
            && entry.status() == Status::Standing
            && !entry.is_event()
            && !entry.is_put_away()
            && !used.contains(entry.path())
            && !always_loaded.contains(entry.path())
    };
    let describe = |entry: Entry| Unused {
        path: entry.path().into(),
        is_skill: entry.role() == FileRole::Skill,
        tokens: entry.tokens(),
    };
    let mut unused: Vec<Unused> = view.entries().filter(is_unused).map(describe).collect();
    unused.sort_by(|a, b| (b.is_skill, b.tokens, &a.path).cmp(&(a.is_skill, a.tokens, &b.path)));
    unused
}

fn time(second: i64) -> Option<Timestamp> {
    Timestamp::from_second(second).ok()
}

fn as_text<S: Serializer>(time: &Option<Timestamp>, output: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.to_string()).serialize(output)
}
