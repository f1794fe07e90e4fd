//! What a plan moves, and what stands between it and its goal.

use serde::Serialize;

use super::draft::Draft;
use super::parts::Part;
use super::sessions::Session;
use super::signals::Matter;
use super::sources::Whole;
use super::wishes::Wish;
use crate::base::tokens::Tokenizer;
use crate::edit::Preview;
use crate::hosts::Host;

/// The answer to [`run`](super::run).
#[derive(Clone, Debug, Serialize)]
pub struct SlimReport {
    /// The host whose sessions cost most before; none for the always-load set alone.
    pub agent: Option<Host>,
    /// How its tokens were counted.
    pub tokenizer: Tokenizer,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// The most that a session should start with.
    pub goal: usize,
    /// What that host's sessions start with.
    pub before: usize,
    /// What they start with after the moves.
    pub after: usize,
    /// Whether every session of `agents` then meets the goal.
    pub reaches_goal: bool,
    /// Each session that the plan is for, the costliest first.
    pub agents: Vec<SessionTotals>,
    /// In the order of the files.
    pub moves: Vec<Move>,
    /// The strong rules in the text that moves.
    pub strong_rules: Vec<StrongRule>,
    /// Other documents whose links to moved sections are mended.
    pub relinked: Vec<String>,
    /// If the goal is missed, what the session that misses it most still holds, the largest first.
    pub obstacles: Vec<Obstacle>,
    /// Hosts' rule folders that git ignores, and that therefore took no part.
    pub ignored_rule_folders: Vec<String>,
    /// Whether the files were changed.
    pub applied: bool,
    /// If asked for, what happens to each file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Preview>,
}

/// What one host's sessions start with.
#[derive(Clone, Debug, Serialize)]
pub struct SessionTotals {
    /// None for the always-load set alone.
    pub agent: Option<Host>,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// Before the moves.
    pub before: usize,
    /// After them.
    pub after: usize,
}

/// Lines that are no longer always loaded.
#[derive(Clone, Debug, Serialize)]
pub struct Move {
    /// The file that has them now.
    pub from: String,
    /// Their first line, counted from 1.
    pub start_line: usize,
    /// Their last line.
    pub end_line: usize,
    /// The file that has them afterwards.
    pub to: String,
    /// What the move frees, less its line in the map.
    pub tokens: usize,
    /// How they leave.
    pub kind: MoveKind,
    /// The headings above them, outermost first.
    pub trail: Vec<String>,
    /// What the map calls them.
    pub name: String,
    /// What they were taken for.
    pub matter: Matter,
    /// The globs whose files bring them back.
    pub paths: Vec<String>,
}

/// How text stops being always loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MoveKind {
    /// It goes into a new file.
    Part,
    /// It is dropped, since another always-loaded file says the same.
    Repeat,
    /// Its file stays, and the import of it becomes a link.
    Unimport,
    /// Its file is a host's rule, which stays and gets a scope.
    Scope,
}

/// A sentence with NEVER, MUST or the like, in text that moves.
#[derive(Clone, Debug, Serialize)]
pub struct StrongRule {
    /// The file that has it now.
    pub path: String,
    /// The line on which its paragraph starts.
    pub line: usize,
    /// The sentence.
    pub text: String,
    /// The file that has it afterwards.
    pub to: String,
    /// Whether the map repeats it. Otherwise the scope of that file brings it back.
    pub stays: bool,
}

/// Something that sessions still start with.
#[derive(Clone, Debug, Serialize)]
pub struct Obstacle {
    /// Why it stays.
    pub kind: ObstacleKind,
    /// Its file, if it has one.
    pub path: Option<String>,
    /// Its first line, unless it is spread over the file.
    pub line: Option<usize>,
    /// Its cost.
    pub tokens: usize,
}

/// Why text stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    /// The request or a marker keeps it.
    Pinned,
    /// Another tool writes it, it imports a file, or it is the map of an earlier run.
    Managed,
    /// The file is private, ignored by git, or outside the project.
    Private,
    /// The file is an index page, a handover, or no Markdown.
    NotInstructions,
    /// The file is not UTF-8 with LF or CRLF line ends.
    Encoding,
    /// The request names other files.
    NotChosen,
    /// The project in brief, everyday commands, and the map with its strong rules.
    Essentials,
    /// What the host adds by itself, such as its lists of skills and tools.
    Lists,
}

pub(super) fn moves(draft: &Draft, tokenizer: Tokenizer) -> Vec<Move> {
    let sources = &draft.material.sources;
    let mut moves: Vec<(usize, Move)> = draft
        .parts
        .iter()
        .map(|part| (part.source, move_of(draft, part, tokenizer)))
        .collect();
    for repeat in &draft.repeats {
        let source = &sources[repeat.source];
        let unit = source
            .units
            .iter()
            .find(|unit| unit.lines.contains(&repeat.lines.start));
        let trail = unit.map(|unit| unit.trail.clone()).unwrap_or_default();
        let dropped = Move {
            from: source.path.clone(),
            start_line: repeat.lines.start + 1,
            end_line: repeat.lines.end,
            to: sources[repeat.keeper].path.clone(),
            tokens: tokenizer.count(&source.file.plain(repeat.lines.clone())),
            kind: MoveKind::Repeat,
            name: trail.last().cloned().unwrap_or_default(),
            trail,
            matter: unit.map_or(Matter::Reference, |unit| unit.matter),
            paths: Vec::new(),
        };
        moves.push((repeat.source, dropped));
    }
    moves.sort_by_key(|(source, found)| (*source, found.start_line));
    moves.into_iter().map(|(_, found)| found).collect()
}

fn move_of(draft: &Draft, part: &Part, tokenizer: Tokenizer) -> Move {
    let source = &draft.material.sources[part.source];
    let units = &source.units[part.units.clone()];
    let kind = match source.whole {
        None => MoveKind::Part,
        Some(Whole::Linked { .. }) => MoveKind::Unimport,
        Some(Whole::Scoped(_)) => MoveKind::Scope,
    };
    let entry = if kind == MoveKind::Scope {
        0
    } else {
        tokenizer.count(&draft.map_entry(part, &source.path))
    };
    Move {
        from: source.path.clone(),
        start_line: part.lines.start + 1,
        end_line: part.lines.end,
        to: part.path.clone(),
        tokens: units
            .iter()
            .map(|unit| unit.tokens)
            .sum::<usize>()
            .saturating_sub(entry),
        kind,
        trail: part.trail.clone(),
        name: part.name.clone(),
        matter: part.matter,
        paths: part.scope.clone(),
    }
}

pub(super) fn strong_rules(draft: &Draft) -> Vec<StrongRule> {
    let of_part = |part: &Part| {
        let rules = draft.strong_rules(part);
        let (path, to) = (
            draft.material.sources[part.source].path.clone(),
            part.path.clone(),
        );
        rules.into_iter().map(move |(rule, stays)| StrongRule {
            path: path.clone(),
            line: rule.line + 1,
            text: rule.text.clone(),
            to: to.clone(),
            stays,
        })
    };
    draft.parts.iter().flat_map(of_part).collect()
}

/// What makes up the `total` of `session` after the moves. `unchangeable` lacks its costs still.
pub(super) fn obstacles(
    draft: &Draft,
    session: &Session,
    total: usize,
    unchangeable: Vec<Obstacle>,
) -> Vec<Obstacle> {
    let mut found = unchangeable;
    for obstacle in &mut found {
        obstacle.tokens = session
            .files
            .iter()
            .filter(|file| Some(&file.name) == obstacle.path.as_ref())
            .map(|file| file.tokens)
            .sum();
    }
    for (index, source) in draft.material.sources.iter().enumerate() {
        let (Some(file), Some(text)) = (
            session.entries(&source.path).next(),
            draft.loaded_text(index),
        ) else {
            continue;
        };
        let obstacle = |kind, line, tokens| Obstacle {
            kind,
            path: Some(source.path.clone()),
            line,
            tokens,
        };
        let mut rest = session.cost_of_text(file, &text);
        for units in source
            .units
            .chunk_by(|one, next| one.wish == next.wish)
            .filter(|_| source.is_chosen)
        {
            let kind = match units[0].wish {
                Some(Wish::Keep) => ObstacleKind::Pinned,
                Some(Wish::Fixed) => ObstacleKind::Managed,
                _ => continue,
            };
            let lines = units[0].lines.start..units[units.len() - 1].lines.end;
            let tokens = session.cost_of_text(file, &source.file.plain(lines.clone()));
            rest = rest.saturating_sub(tokens);
            found.push(obstacle(kind, Some(lines.start + 1), tokens));
        }
        found.push(obstacle(
            if source.is_chosen {
                ObstacleKind::Essentials
            } else {
                ObstacleKind::NotChosen
            },
            None,
            rest,
        ));
    }
    let tokens = total.saturating_sub(found.iter().map(|obstacle| obstacle.tokens).sum());
    found.push(Obstacle {
        kind: ObstacleKind::Lists,
        path: None,
        line: None,
        tokens,
    });
    found.retain(|obstacle| obstacle.tokens > 0);
    found.sort_by_key(|obstacle| std::cmp::Reverse(obstacle.tokens));
    found
}
