//! Which documents a task calls for, with their units scored.

use super::known::Known;
use super::{LoadNote, LoadRequest};
use crate::base::error::Result;
use crate::base::paths;
use crate::document::{FileRole, Relation, Status};
use crate::find::filter::Selection;
use crate::find::names::{self, Naming};
use crate::find::note::Note;
use crate::find::passages::fit::Fit;
use crate::find::passages::{self, PassageQuery, PassageRanking, Source};
use crate::find::semantic;
use crate::find::syntax::Query;
use crate::hosts::governing::{self, Scope};
use crate::index::{Entry, View};

/// How many passages are read: at least this many, and one for so many tokens of the cap.
const MIN_DEPTH: usize = 40;
const TOKENS_PER_PASSAGE: usize = 50;
/// A caller who sets room aside would rather have a doubtful match than none.
const ROOM_BENEFIT: f32 = 0.5;
/// A longer chain of successors is a cycle.
const MAX_SUCCESSIONS: usize = 16;
/// How many absent words are named.
const NAMED_ABSENT_WORDS: usize = 5;
/// Beside an answer, they are named only if they are this much of the task.
const NOTABLE_ABSENCE: f32 = 0.3;

pub struct Sources<'a> {
    /// The documents that were read.
    pub list: Vec<Source<'a>>,
    /// Which of them the task is the path, the ID or the name of.
    pub named: Vec<usize>,
    /// The documents that govern the source file, the most specific first.
    pub rules: Vec<Entry<'a>>,
    /// Whether the best unit is about the task.
    pub is_relevant: bool,
    /// Whether the task asks for nothing, so that not even a near miss is worth naming.
    pub is_small_talk: bool,
    /// How many documents match.
    pub total: usize,
    pub notes: Vec<LoadNote>,
}

impl<'a> Sources<'a> {
    pub fn gather(
        view: View<'a>,
        request: &LoadRequest,
        known: &Known,
        admits: &dyn Fn(Entry) -> bool,
    ) -> Result<Self> {
        let is_wanted = |entry: Entry| {
            entry.role() != FileRole::Page && !known.includes(entry) && admits(entry)
        };
        let path = request
            .for_path
            .as_deref()
            .map(|path| view.root().relative(path))
            .transpose()?;
        let path = path.as_deref();
        let mut rules = path.map_or(Ok(Vec::new()), |path| rules_for(view, request, path))?;
        rules.retain(|rule| is_wanted(*rule));

        let is_near = |entry: Entry| {
            rules.contains(&entry) || path.is_some_and(|path| is_readme_above(entry, path))
        };
        let PassageRanking {
            sources,
            fit,
            total,
            turned_away,
            notes,
        } = passages::rank(
            view,
            &PassageQuery {
                query: &query_for(request, path)?,
                filter: &request.filter,
                admits: &is_wanted,
                favours: &is_near,
                scorer: semantic::score,
                depth: MIN_DEPTH.max(request.limit() / TOKENS_PER_PASSAGE),
            },
        )?;
        let is_named = sources.iter().any(|source| source.naming.is_some());
        let benefit_of_doubt = request.tokens.map_or(0.0, |_| ROOM_BENEFIT);
        let is_relevant = !sources.is_empty()
            && (is_named || !request.has_task() || fit.is_relevant(benefit_of_doubt));
        let mut gathered = Self {
            list: sources,
            named: Vec::new(),
            rules,
            is_relevant,
            is_small_talk: fit.is_small_talk && request.has_task(),
            total,
            notes: Vec::new(),
        };
        gathered.explain(
            request,
            &fit,
            turned_away.filter(|entry| known.includes(*entry)),
        );
        if gathered.is_relevant || !gathered.is_small_talk {
            gathered
                .notes
                .extend(notes.into_iter().map(LoadNote::Ranking));
        }
        gathered.widen_named(request.limit());
        // Someone who asks by state wants what is superseded.
        if request.filter.states.is_empty() {
            gathered.replace_superseded(view, request.limit(), &is_wanted);
        }
        gathered.read_rules_within(view, request.limit());
        Ok(gathered)
    }

    /// The numbers in `list` of the rules that were read.
    pub fn read_rules(&self) -> Vec<usize> {
        self.rules
            .iter()
            .filter_map(|rule| self.position(*rule))
            .collect()
    }

    pub fn position(&self, entry: Entry) -> Option<usize> {
        self.list.iter().position(|source| source.entry == entry)
    }

    /// Says why there is little or nothing to give, where that is so.
    fn explain(&mut self, request: &LoadRequest, fit: &Fit, known_best: Option<Entry>) {
        let has_a_subject =
            self.is_relevant || (!self.is_small_talk && fit.absent_words.is_empty());
        if let Some(best) = known_best.filter(|_| has_a_subject && request.has_task()) {
            self.notes.push(LoadNote::AlreadyLoaded(best.path().into()));
        }
        if self.notes.is_empty()
            && !self.is_relevant
            && (request.has_task() || self.rules.is_empty())
        {
            self.notes.push(LoadNote::NothingRelevant);
        }
        if !fit.absent_words.is_empty()
            && (!self.is_relevant || fit.absent_share >= NOTABLE_ABSENCE)
        {
            let words = fit.absent_words.iter().take(NAMED_ABSENT_WORDS).cloned();
            self.notes.push(LoadNote::AbsentWords(words.collect()));
        }
    }

    /// A document that the task names is wanted from its start. A title may also be a mere topic,
    /// so such a document only competes, at the best score.
    fn widen_named(&mut self, limit: usize) {
        let best = self.list.iter().map(Source::best_score).fold(1.0, f32::max);
        for (index, source) in self.list.iter_mut().enumerate() {
            let Some(naming) = source.naming else {
                continue;
            };
            want_whole(source, best, limit);
            if naming <= Naming::ShortId {
                self.named.push(index);
            }
        }
    }

    /// Gives the score of each superseded document to the one that is now in force.
    fn replace_superseded(
        &mut self,
        view: View<'a>,
        limit: usize,
        is_wanted: &dyn Fn(Entry) -> bool,
    ) {
        let is_replaceable =
            |source: &Source| source.naming.is_none() && source.entry.status() == Status::Retired;
        let retired: Vec<usize> = (0..self.list.len())
            .filter(|index| is_replaceable(&self.list[*index]))
            .collect();
        if retired.is_empty() {
            return;
        }
        let supersedes = |entry: &Entry| {
            entry
                .links()
                .any(|link| link.relation == Relation::Supersedes)
        };
        let claimants: Vec<Entry> = view.entries().filter(supersedes).collect();
        for index in retired {
            let Some(successor) = successor(view, &claimants, self.list[index].entry) else {
                continue;
            };
            let score = self.list[index].best_score();
            self.list[index].scores.fill(0.0);
            if is_wanted(successor)
                && let Some(source) = self.open(view, successor)
            {
                want_whole(source, score, limit);
            }
        }
    }

    /// Reads the rules from their starts, for as long as there could be room for them.
    fn read_rules_within(&mut self, view: View<'a>, limit: usize) {
        let mut read = 0;
        for rule in self.rules.clone() {
            if read <= limit
                && let Some(source) = self.open(view, rule)
            {
                source.read_from_start(limit);
                // One that is over the limit by itself leaves the room to the others.
                read += if rule.tokens() > limit {
                    0
                } else {
                    rule.tokens()
                };
            }
        }
    }

    /// The source for `entry`, which is added if need be. If it cannot be read, a note says so.
    fn open(&mut self, view: View<'a>, entry: Entry<'a>) -> Option<&mut Source<'a>> {
        if self.position(entry).is_none() {
            match Source::open(view, entry) {
                Ok(source) => self.list.push(source),
                Err(error) => self
                    .notes
                    .push(LoadNote::Ranking(Note::Unreadable(error.to_string()))),
            }
        }
        self.list.iter_mut().find(|source| source.entry == entry)
    }
}

/// The task's words, and the path as documents would mention it.
fn query_for(request: &LoadRequest, path: Option<&str>) -> Result<Query> {
    if !request.has_task() {
        return Ok(Query {
            semantic: Some(false),
            ..Query::phrase(path.unwrap_or_default())?
        });
    }
    let mut query = Query {
        semantic: request.semantic,
        ..Query::prose(&request.task)?
    };
    query.stress_the_request();
    if let Some(path) = path {
        query.add_mention(path);
    }
    Ok(query)
}

/// What governs `path`, less the instructions of the root, with which every session starts.
fn rules_for<'a>(view: View<'a>, request: &LoadRequest, path: &str) -> Result<Vec<Entry<'a>>> {
    let selection = Selection::new(view, &request.filter)?;
    let nested = governing::governing(view, path)
        .into_iter()
        .filter(|rule| rule.scope != Scope::Folder(""));
    Ok(nested
        .map(|rule| rule.entry)
        .filter(|entry| selection.admits(*entry))
        .collect())
}

fn is_readme_above(entry: Entry, path: &str) -> bool {
    let folder = paths::parent(entry.path());
    !folder.is_empty()
        && paths::stem(entry.path()).eq_ignore_ascii_case("readme")
        && paths::is_within(path, folder)
}

/// Lifts all of a document's content to `score`.
fn want_whole(source: &mut Source, score: f32, limit: usize) {
    source.read_from_start(limit);
    for unit in source.content().collect::<Vec<_>>() {
        source.scores[unit] = source.scores[unit].max(score);
    }
}

/// The document now in force in place of `entry`. `claimants` are all that supersede any other.
fn successor<'a>(view: View<'a>, claimants: &[Entry<'a>], entry: Entry<'a>) -> Option<Entry<'a>> {
    let next = |old: &Entry<'a>| {
        if old.status() != Status::Retired {
            return None;
        }
        let mut named = old
            .links()
            .filter(|link| link.relation == Relation::SupersededBy);
        let claims_it = |new: &Entry| {
            new.links()
                .any(|link| link.relation == Relation::Supersedes && link.leads_to(*old))
        };
        named
            .find_map(|link| names::resolve(view, link.target).ok())
            .or_else(|| {
                claimants
                    .iter()
                    .copied()
                    .filter(claims_it)
                    .min_by(|a, b| a.file_order(*b))
            })
    };
    std::iter::successors(Some(entry), next)
        .skip(1)
        .take(MAX_SUCCESSIONS)
        .last()
        .filter(|last| *last != entry)
}
