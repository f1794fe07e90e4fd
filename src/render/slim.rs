//! A plan to slim, and what an undo gave back.

use std::fmt;

use super::{Render, Surface, display_as_cli};
use crate::base::text::{counted, figure, one_line, thousands};
use crate::edit::{Action, Preview};
use crate::hosts::Host;
use crate::upkeep::slim::{
    Matter, Move, MoveKind, Obstacle, ObstacleKind, SessionTotals, SlimReport, StrongRule,
    UndoReport,
};

const RULE_CHARS: usize = 100;

display_as_cli!(SlimReport, UndoReport);

impl Render for SlimReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        write_totals(self, f)?;
        for moves in self.moves.chunk_by(|one, next| one.from == next.from) {
            writeln!(
                f,
                "\n{:>8}  {:<10} from {}",
                "frees", "lines", moves[0].from
            )?;
            moves
                .iter()
                .try_for_each(|found| write_move(found, self.estimated, f))?;
        }
        let (staying, scoped): (Vec<&StrongRule>, _) =
            self.strong_rules.iter().partition(|rule| rule.stays);
        write_rules(
            "Strong rules that move, and that the map repeats",
            &staying,
            f,
        )?;
        write_rules(
            "Strong rules that move, and come back with the paths of their part",
            &scoped,
            f,
        )?;
        let general = self
            .moves
            .iter()
            .filter(|found| found.matter == Matter::Rules && found.kind == MoveKind::Part);
        let general_tokens: usize = general.map(|found| found.tokens).sum();
        if general_tokens > 0 {
            let tokens = figure(general_tokens, self.estimated);
            writeln!(
                f,
                "\nThe moves include {tokens} tokens of general rules. A higher goal or --keep lets them stay."
            )?;
        }
        if !self.relinked.is_empty() {
            writeln!(
                f,
                "\nLinks to moved sections are mended in {}.",
                self.relinked.join(", ")
            )?;
        }
        for folder in &self.ignored_rule_folders {
            writeln!(
                f,
                "\nGit ignores {folder}/, so no part goes there. Its host would load those with paths by itself;"
            )?;
            writeln!(
                f,
                "now the map leads to them, and so do the hooks of `ctxdex init`."
            )?;
        }
        if !self.obstacles.is_empty() {
            writeln!(f, "\nWhat stays, and why:")?;
            self.obstacles
                .iter()
                .try_for_each(|obstacle| write_obstacle(obstacle, self.estimated, f))?;
        }
        write_changes(&self.changes, f)?;
        if self.applied {
            writeln!(
                f,
                "\nDone. Commit the new files too. `ctxdex slim --undo` puts the text back."
            )
        } else if !self.moves.is_empty() {
            writeln!(
                f,
                "\nNothing has changed yet. Add --apply to do it, or --keep SECTION to keep one."
            )
        } else {
            Ok(())
        }
    }
}

fn write_totals(report: &SlimReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let goal = thousands(report.goal);
    let moves = counted(report.moves.len(), "move");
    match (report.reaches_goal, report.moves.is_empty()) {
        (true, true) => {
            writeln!(
                f,
                "Sessions start within the goal of {goal} tokens, so nothing needs to move."
            )
        }
        (true, false) => writeln!(f, "The goal of {goal} tokens is met in {moves}."),
        (false, true) => writeln!(
            f,
            "The goal of {goal} tokens is missed, and nothing more can move."
        ),
        (false, false) => writeln!(
            f,
            "The goal of {goal} tokens is missed, even after {moves}."
        ),
    }?;
    // Beside the hosts, the always-load set is news only if it misses the goal.
    let is_news = |totals: &&SessionTotals| {
        totals.agent.is_some() || report.agents.len() == 1 || totals.after > report.goal
    };
    for totals in report.agents.iter().filter(is_news) {
        let [before, after] =
            [totals.before, totals.after].map(|tokens| figure(tokens, totals.estimated));
        let change = if report.moves.is_empty() {
            String::new()
        } else {
            format!(" -> {after:>7}")
        };
        writeln!(
            f,
            "{before:>8}{change}  {}",
            totals.agent.map_or("Always loaded", Host::title)
        )?;
    }
    Ok(())
}

fn write_move(found: &Move, estimated: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let lines = format!("{}-{}", found.start_line, found.end_line);
    write!(
        f,
        "{:>8}  {lines:<10} {}",
        figure(found.tokens, estimated),
        found.name
    )?;
    match found.kind {
        MoveKind::Part => write!(f, " -> {}", found.to),
        MoveKind::Repeat => write!(f, " (dropped: {} says the same)", found.to),
        MoveKind::Unimport => write!(f, " (linked instead of imported)"),
        MoveKind::Scope => write!(f, " (stays a rule)"),
    }?;
    match &found.paths[..] {
        [] => writeln!(f),
        [path] => writeln!(f, ", for {path}"),
        paths => writeln!(f, ", for {}", counted(paths.len(), "path")),
    }
}

fn write_rules(heading: &str, rules: &[&StrongRule], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if !rules.is_empty() {
        writeln!(f, "\n{heading}:")?;
    }
    rules.iter().try_for_each(|rule| {
        writeln!(
            f,
            "  {}:{}  {}",
            rule.path,
            rule.line,
            one_line(&rule.text, RULE_CHARS)
        )
    })
}

fn write_obstacle(obstacle: &Obstacle, estimated: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, "{:>8}  ", figure(obstacle.tokens, estimated))?;
    match (&obstacle.path, obstacle.line) {
        (Some(path), Some(line)) => write!(f, "{path}:{line}  ")?,
        (Some(path), None) => write!(f, "{path}  ")?,
        (None, _) => {}
    }
    let reason = match obstacle.kind {
        ObstacleKind::Pinned => "kept by --keep or a marker",
        ObstacleKind::Managed => "written by a tool, or an import",
        ObstacleKind::Private => "private or ignored by git, and moving its text would publish it",
        ObstacleKind::NotInstructions => "an index page, a handover or no Markdown",
        ObstacleKind::Encoding => "not UTF-8 with LF or CRLF line ends",
        ObstacleKind::NotChosen => "not among the files named",
        ObstacleKind::Essentials => {
            "the project in brief, everyday commands, and the map with its strong rules"
        }
        ObstacleKind::Lists => {
            "what the host adds, such as its list of skills; `ctxdex budget` shows it"
        }
    };
    writeln!(f, "{reason}")
}

fn write_changes(changes: &[Preview], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for Preview {
        path, action, diff, ..
    } in changes
    {
        let side = |sign: char, is_absent: bool| {
            if is_absent {
                "/dev/null".into()
            } else {
                format!("{sign}/{path}")
            }
        };
        let (old, new) = (
            side('a', *action == Action::Create),
            side('b', *action == Action::Delete),
        );
        write!(f, "\n--- {old}\n+++ {new}\n{diff}")?;
    }
    Ok(())
}

impl Render for UndoReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let [restored, removed] = if self.applied {
            ["Restored", "removed"]
        } else {
            ["Would restore", "remove"]
        };
        let files = if self.restored.is_empty() {
            "no file".into()
        } else {
            self.restored.join(", ")
        };
        writeln!(
            f,
            "{restored} {files}, and {removed} {}.",
            counted(self.removed.len(), "part")
        )?;
        for path in &self.missing {
            writeln!(
                f,
                "{path} was removed or renamed since, so its text does not come back."
            )?;
        }
        if self.earlier_runs > 0 {
            writeln!(
                f,
                "That leaves {} in force; `ctxdex slim --undo` takes back the next.",
                counted(self.earlier_runs, "earlier run")
            )?;
        }
        write_changes(&self.changes, f)
    }
}
