//! Which documents a task calls for, best first.

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::{FileRole, Relation, Status};
use crate::find::rank::{self, Ranked, Ranking};
use crate::find::syntax::Query;
use crate::find::{filter, names, search};
use crate::index::{Entry, View};
use crate::serve::load::LoadRequest;

/// How many ranked documents are considered. The rest would never fit.
const RANKED: usize = 20;
const MENTIONS: usize = 5;
/// A longer chain of successors is a cycle.
const MAX_SUCCESSIONS: usize = 16;

pub struct Source<'a> {
    pub entry: Entry<'a>,
    /// Its score against the best one's, from 0 to 1.
    pub relevance: f32,
    /// How well each passage matches. Empty where the whole document is what is wanted.
    pub passages: Vec<f32>,
    /// Whether it is here for the source file, and so goes first.
    pub is_for_file: bool,
}

pub struct Sources<'a> {
    pub list: Vec<Source<'a>>,
    /// The indexed words that matched, each with its clause and weight.
    pub words: crate::find::rank::MatchedWords,
    pub notes: Vec<String>,
}

/// The documents for `request`, without those at the paths `loaded`.
pub(super) fn sources<'a>(
    view: View<'a>,
    request: &'a LoadRequest,
    loaded: &[String],
    admits: &dyn Fn(Entry) -> bool,
) -> Result<Sources<'a>> {
    if request.task.trim().is_empty() && request.for_path.is_none() {
        return Err(Error::invalid("nothing to load for").with_hint("give a task, a source file, or both"));
    }
    let ranking = rank_admitted(view, request, admits)?;
    let mut sources = Sources {
        notes: search::ranking_notes(view, &ranking, &request.filter)?,
        list: Vec::new(),
        words: ranking.words,
    };
    let mut found = ranked_sources(ranking.hits, false);
    if let Some(path) = &request.for_path {
        let path = view.root().relative(path)?;
        let mention = Query { semantic: Some(false), ..Query::phrase(&path)? };
        let mentions = rank::rank(view, &mention, &request.filter, MENTIONS)?;
        let mut for_file = applying_to(view, &path, request)?;
        for_file.extend(ranked_sources(mentions.hits, true));
        // Among the documents for a file, those that also fit the task go first.
        let task_rank =
            |source: &Source| found.iter().position(|it| it.entry == source.entry).unwrap_or(usize::MAX);
        for_file.sort_by_key(|source| (!source.passages.is_empty(), task_rank(source)));
        found.splice(0..0, for_file);
    }

    let matches = found.len();
    let skipped = request.skip.iter().map(|it| skipped_path(view, it)).collect::<Result<Vec<_>>>()?;
    for mut source in found {
        if let Some(successor) =
            successor(view, source.entry, request).filter(|_| !source.passages.is_empty())
        {
            source = Source { entry: successor, passages: Vec::new(), ..source };
        }
        let is_known = loaded.iter().chain(&skipped).any(|path| path == source.entry.path());
        let is_listed = sources.list.iter().any(|it| it.entry == source.entry);
        if !is_known && !is_listed && source.entry.role() != FileRole::Page && admits(source.entry) {
            sources.list.push(source);
        }
    }
    if sources.list.is_empty() {
        sources.notes.insert(
            0,
            if matches == 0 { "No documents match." } else { "All that matches is loaded already." }.into(),
        );
    }
    Ok(sources)
}

/// The best documents that `admits` lets in, looking further down if it turns many away.
fn rank_admitted<'a>(
    view: View<'a>,
    request: &'a LoadRequest,
    admits: &dyn Fn(Entry) -> bool,
) -> Result<Ranking<'a>> {
    let task = Query { semantic: request.semantic, ..Query::prose(&request.task)? };
    let wanted = RANKED + request.skip.len();
    let mut depth = wanted;
    loop {
        let mut ranking = rank::rank(view, &task, &request.filter, depth)?;
        ranking.hits.retain(|hit| admits(hit.entry));
        if ranking.hits.len() >= wanted / 2 || ranking.total <= depth {
            ranking.hits.truncate(wanted);
            return Ok(ranking);
        }
        depth *= 8;
    }
}

/// The documents whose globs match `path`, the most specific first.
fn applying_to<'a>(view: View<'a>, path: &str, request: &'a LoadRequest) -> Result<Vec<Source<'a>>> {
    let fit = |entry: Entry| {
        // As in `.gitignore`, a pattern with no folder matches at any depth.
        let matches = |glob: &&str| {
            let anywhere = if glob.contains('/') { String::new() } else { format!("**/{glob}") };
            paths::globs([glob, anywhere.as_str()]).is_ok_and(|it| it.is_match(path))
                || paths::is_within(path, glob.trim_matches('/'))
        };
        entry
            .applies_to()
            .filter(matches)
            .map(|glob| {
                glob.chars().filter(|c| c.is_alphanumeric()).count().min(paths::fixed_part(glob).len() + 3)
            })
            .max()
    };
    let (entries, _) = filter::select(view, &request.filter)?;
    let mut applying: Vec<(usize, Entry)> =
        entries.into_iter().filter_map(|entry| Some((fit(entry)?, entry))).collect();
    applying.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.file_order(b.1)));
    Ok(applying
        .into_iter()
        .map(|(_, entry)| Source { entry, relevance: 1.0, passages: Vec::new(), is_for_file: true })
        .collect())
}

fn skipped_path(view: View, reference: &str) -> Result<String> {
    match view.root().exists(reference) && paths::is_markdown(reference) {
        true => Ok(view.root().real(reference)?.into()),
        false => Ok(names::resolve(view.with_archived(true), reference)?.path().into()),
    }
}

/// The document now in force in place of a superseded one, unless the caller asked by state.
fn successor<'a>(view: View<'a>, entry: Entry<'a>, request: &LoadRequest) -> Option<Entry<'a>> {
    let next = |old: &Entry<'a>| {
        (old.status() == Status::Retired).then_some(())?;
        let mut named = old.links().filter(|link| link.relation == Relation::SupersededBy);
        let claims = |new: &Entry| {
            new.links().any(|link| link.relation == Relation::Supersedes && link.leads_to(*old))
        };
        named
            .find_map(|link| names::resolve(view, link.target).ok())
            .or_else(|| view.entries().filter(claims).min_by(|a, b| a.file_order(*b)))
    };
    std::iter::successors(Some(entry), next)
        .skip(1)
        .take(MAX_SUCCESSIONS)
        .last()
        .filter(|_| request.filter.states.is_empty())
}

fn ranked_sources(hits: Vec<Ranked>, is_for_file: bool) -> Vec<Source> {
    let best = hits.first().map_or(1.0, |hit| hit.score);
    let sources = hits.into_iter().map(|hit| {
        let is_wanted_whole = hit.naming.is_some() || hit.passages.iter().all(|score| *score == 0.0);
        let passages = if is_wanted_whole { Vec::new() } else { hit.passages };
        Source { entry: hit.entry, relevance: hit.score / best, passages, is_for_file }
    });
    sources.collect()
}
