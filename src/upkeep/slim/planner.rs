//! The steps from a request to a draft and its report. Nothing here writes.

use std::cmp::Reverse;

use super::draft::{Draft, Material};
use super::links::Definitions;
use super::record::Record;
use super::report::{self, Obstacle, SlimReport};
use super::scope::Tree;
use super::sessions::Session;
use super::sources::{self, Source};
use super::{SlimRequest, choose, homes, map, repeats, wishes};
use crate::base::error::{Error, Result};
use crate::index::View;

/// Sections up to this size are not divided, unless the goal is so low that none of them could stay.
const PART_TOKENS: usize = 2500;
const LEAST_PART_TOKENS: usize = 1000;
/// Parts grow until the map has one line for this many tokens of the goal, which is about a third of it.
const GOAL_TOKENS_PER_PART: usize = 130;

pub struct Planner<'a> {
    view: View<'a>,
    request: &'a SlimRequest,
    goal: usize,
    /// Those that must meet the goal, the costliest first.
    sessions: Vec<&'a Session>,
    material: Material,
    unchangeable: Vec<Obstacle>,
    ignored_rule_folders: Vec<String>,
}

impl<'a> Planner<'a> {
    /// `all_sessions` has the always-load set, each host in use, and the one that is requested.
    pub fn new(
        view: View<'a>,
        request: &'a SlimRequest,
        all_sessions: &'a [Session],
    ) -> Result<Self> {
        let goal = request.tokens.unwrap_or(view.config().budget.target_tokens);
        let is_wanted =
            |session: &&Session| request.agent.is_none() || session.agent == request.agent;
        let mut sessions: Vec<&Session> = all_sessions.iter().filter(is_wanted).collect();
        sessions.sort_by_key(|session| Reverse((session.total, session.agent.is_some())));
        let costliest = sessions[0];

        let (mut sources, unchangeable) =
            sources::read(view, all_sessions, costliest.counter.tokenizer)?;
        choose_files(view, &mut sources, &sessions, &request.files)?;
        wishes::apply_request(&mut sources, &request.keep, &request.moved)?;
        let (homes, ignored_rule_folders) = homes::find(
            view,
            &sources,
            &sessions,
            all_sessions,
            request.into.as_deref(),
        )?;

        let tree = Tree::of_project(view.root());
        for source in &mut sources {
            wishes::apply_file(source);
            source.choose_form(&tree);
        }
        repeats::mark(&mut sources, all_sessions);
        let part_tokens = part_tokens(&sources, &sessions, goal);
        sources
            .iter_mut()
            .filter(|source| source.is_chosen)
            .for_each(|source| source.divide(&tree, part_tokens));

        let definitions = sources
            .iter()
            .map(|source| Definitions::of(&source.file.plain(0..source.file.len())))
            .collect();
        let material = Material {
            sources,
            definitions,
            homes,
            part_tokens,
        };
        Ok(Self {
            view,
            request,
            goal,
            sessions,
            material,
            unchangeable,
            ignored_rule_folders,
        })
    }

    pub fn draft(&self) -> Result<Draft<'_>> {
        let (record, _) = Record::read(self.view.root())?;
        // What a run has left of a file is divided anew, which must not start another round of moves.
        let missed = record
            .runs
            .last()
            .filter(|run| run.goal == self.goal && run.total > self.goal);
        if let Some(run) = missed.filter(|_| self.request.moved.is_empty()) {
            let staying: Vec<Vec<bool>> = self
                .material
                .sources
                .iter()
                .map(|source| vec![false; source.units.len()])
                .collect();
            let untouched = Draft::new(&self.material, &staying, false);
            if untouched
                .totals(&self.sessions)
                .into_iter()
                .all(|total| total <= run.total)
                && self.has_map_in_each_session()
            {
                return Ok(untouched);
            }
        }
        Ok(choose::choose(&self.material, &self.sessions, self.goal))
    }

    /// Whether no session over the goal is one that earlier runs have passed over.
    fn has_map_in_each_session(&self) -> bool {
        let has_map = |session: &&Session| {
            let mut loaded = self
                .material
                .sources
                .iter()
                .filter(|source| session.loads(&source.path));
            session.total <= self.goal
                || loaded.any(|source| map::existing_end(&source.blocks).is_some())
        };
        self.sessions.iter().all(has_map)
    }

    pub fn report(&self, draft: &Draft) -> SlimReport {
        let costliest = self.sessions[0];
        let moves = report::moves(draft, costliest.counter.tokenizer);
        let totals = draft.totals(&self.sessions);
        let afterwards = self.sessions.iter().zip(totals.iter().copied());
        let missing = afterwards
            .clone()
            .rev()
            .max_by_key(|(_, total)| *total)
            .filter(|(_, total)| *total > self.goal);
        let has_scopes = moves.iter().any(|found| !found.paths.is_empty());
        SlimReport {
            agent: costliest.agent,
            tokenizer: costliest.counter.tokenizer,
            estimated: costliest.estimated,
            goal: self.goal,
            before: costliest.total,
            after: totals[0],
            reaches_goal: missing.is_none(),
            agents: afterwards
                .map(|(session, after)| session.totals(after))
                .collect(),
            moves,
            strong_rules: report::strong_rules(draft),
            relinked: Vec::new(),
            obstacles: missing.map_or(Vec::new(), |(session, total)| {
                report::obstacles(draft, session, total, self.unchangeable.clone())
            }),
            ignored_rule_folders: if has_scopes {
                self.ignored_rule_folders.clone()
            } else {
                Vec::new()
            },
            applied: false,
            changes: Vec::new(),
        }
    }
}

/// The size up to which a section stays in one piece.
fn part_tokens(sources: &[Source], sessions: &[&Session], goal: usize) -> usize {
    let tokens_in = |session: &&Session| -> usize {
        let loaded = sources
            .iter()
            .filter(|source| source.whole.is_none() && session.loads(&source.path));
        loaded
            .flat_map(|source| &source.blocks)
            .map(|block| block.tokens)
            .sum()
    };
    let most_parts = (goal / GOAL_TOKENS_PER_PART).max(1);
    let to_fit_map = sessions.iter().map(tokens_in).max().unwrap_or_default() / most_parts;
    to_fit_map.max(goal.clamp(LEAST_PART_TOKENS, PART_TOKENS))
}

/// Lets only those files change that the wanted sessions load, and that `named` has if it has any.
fn choose_files(
    view: View,
    sources: &mut [Source],
    sessions: &[&Session],
    named: &[String],
) -> Result<()> {
    let mut chosen = Vec::new();
    for name in named {
        let path = view.root().real(name)?.to_string();
        if !sessions.iter().any(|session| session.loads(&path)) {
            return Err(Error::not_found(format!(
                "{name} is not loaded at the start of a session"
            )));
        }
        chosen.push(path);
    }
    for source in sources {
        let is_loaded = sessions.iter().any(|session| session.loads(&source.path));
        source.is_chosen = is_loaded && (chosen.is_empty() || chosen.contains(&source.path));
    }
    Ok(())
}
