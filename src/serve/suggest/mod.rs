//! `suggest`: what an agent should know of now, or nothing.
//!
//! A file brings its [`rules`] and the passages that name it ([`mentions`]). A prompt brings the
//! documents that pass the [`decision`], as [`pointers`]. What the agent has from its host
//! ([`known`]) or has had in its session is left out, and the rest is fitted to a cap ([`offer`]).

mod candidate;
mod decision;
pub mod hook;
mod known;
mod mentions;
mod offer;
mod pointers;
mod reads;
mod report;
pub(crate) mod restore;
mod rules;

use self::candidate::Candidate;
use self::known::Known;
pub use self::report::{Evidence, Judged, Judgement, Reason, SuggestReport, Suggestion};
use super::session::{Session, SessionId};
use crate::base::error::{Error, Result};
use crate::document::{FileRole, Status};
use crate::hosts::Host;
pub use crate::hosts::event::Access;
use crate::index::{Entry, View};

/// The most that is printed. It is the lowest cap that any host puts on a hook.
const MAX_BYTES: usize = 10_000;
/// Past this many files, only rules are sought. Such a change is a sweep, and about none of them.
const MAX_FILES_WITH_MENTIONS: usize = 20;

/// What the agent is about to do.
#[derive(Clone, Debug, Default)]
pub struct SuggestRequest {
    /// What the user has asked for.
    pub prompt: String,
    /// The files that the agent works on, which need not exist yet.
    pub paths: Vec<String>,
    /// How it works on them.
    pub access: Access,
    /// Its host. What that loads by itself is left out.
    pub agent: Option<Host>,
    /// The project's folder in which the host was started.
    pub folder: String,
    /// Its session. What that has had is left out, and what it gets now is recorded.
    pub session: Option<SessionId>,
    /// Whether to show how the prompt was judged.
    pub explain: bool,
}

/// What applies to a request, whatever its session has had.
#[derive(Default)]
struct Applicable<'a> {
    candidates: Vec<Candidate<'a>>,
    /// The rules that the host is loading by itself.
    from_host: Vec<Candidate<'a>>,
    judged: Judged,
}

/// The rules for some files, and the few documents that a prompt most likely needs.
pub fn run(view: View, request: &SuggestRequest) -> Result<SuggestReport> {
    if request.prompt.trim().is_empty() && request.paths.is_empty() {
        return Err(
            Error::invalid("nothing to suggest for").with_hint("give a prompt, a file, or both")
        );
    }
    let applicable = Applicable::to(view, request)?;
    let judged = request.explain.then(|| applicable.judged.clone());
    let offer = |session: &mut Session| applicable.offer(view, session, MAX_BYTES);
    let report = Session::update(view.root(), request.session.as_ref(), offer);
    Ok(SuggestReport { judged, ..report })
}

impl<'a> Applicable<'a> {
    fn to(view: View<'a>, request: &SuggestRequest) -> Result<Self> {
        let known = Known::new(view, request);
        // A link is governed as its target is.
        let files: Vec<String> = request
            .paths
            .iter()
            .map(|path| Ok(view.root().real(path)?.into()))
            .collect::<Result<_>>()?;
        let rules = files
            .iter()
            .flat_map(|file| rules::of_file(view, file, request.agent.is_some()));
        let (from_host, rules): (Vec<_>, Vec<_>) =
            rules.partition(|rule| known.comes_with_file(rule));

        let mut applicable = Self {
            from_host,
            ..Self::default()
        };
        rules
            .into_iter()
            .for_each(|rule| applicable.add(rule, &known));
        if files.len() <= MAX_FILES_WITH_MENTIONS {
            for file in &files {
                let mentions =
                    mentions::of_file(view, file, &|mention| applicable.lacks(mention, &known))?;
                mentions
                    .into_iter()
                    .for_each(|mention| applicable.add(mention, &known));
            }
        }
        let (pointers, judged) = pointers::for_prompt(view, &request.prompt)?;
        pointers
            .into_iter()
            .for_each(|pointer| applicable.add(pointer, &known));
        Ok(Self {
            judged,
            ..applicable
        })
    }

    fn add(&mut self, candidate: Candidate<'a>, known: &Known) {
        if self.lacks(&candidate, known) {
            self.candidates.push(candidate);
        }
    }

    /// Projects often keep a copy of a rule for each host.
    fn lacks(&self, candidate: &Candidate, known: &Known) -> bool {
        let mut taken = self.from_host.iter().chain(&self.candidates);
        !taken.any(|other| has_lines(other.text(), candidate.text()))
            && !known.starts_with(candidate)
    }

    fn offer(self, view: View, session: &mut Session, max_bytes: usize) -> SuggestReport {
        for rule in &self.from_host {
            if !rule.is_known_to(session) {
                session.note(rule.loaded_by_host());
            }
        }
        offer::whatever_is_new(view, self.candidates, session, max_bytes)
    }
}

/// Whether `entry` says how things are, and not how they were or where to look.
fn is_current(entry: Entry) -> bool {
    entry.role() != FileRole::Page
        && !matches!(entry.status(), Status::Finished | Status::Retired)
        && !entry.is_event()
        && !entry.is_put_away()
}

/// Whether `lines` stand in `text` as whole lines.
fn has_lines(text: &str, lines: &str) -> bool {
    let is_edge = |neighbour: Option<char>| neighbour.is_none_or(|neighbour| neighbour == '\n');
    memchr::memmem::find_iter(text.as_bytes(), lines).any(|start| {
        is_edge(text[..start].chars().next_back())
            && is_edge(text[start + lines.len()..].chars().next())
    })
}
