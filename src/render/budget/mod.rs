//! The budget as text. Its comparison with a revision and its web page are in the modules below.

mod diff;
mod offload;
mod page;

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::config::OWN_FILE;
use crate::base::diagnostic::Rule;
use crate::base::text::{counted, figure, thousands};
use crate::base::tokens::Tokenizer;
use crate::hosts::Host;
use crate::upkeep::budget::{BudgetNote, BudgetReport, BudgetStatus, LoadedFile};

const BAR_WIDTH: usize = 20;
const LISTED_DESCRIPTIONS: usize = 10;
const LISTED_REMARKS: usize = 20;
const NAMED_PATHS: usize = 8;
const PATH_COLUMN: usize = 48;

display_as_cli!(BudgetReport);
serialize_as_sentence!(BudgetNote);

/// The hosts side by side, if there are several sessions, and then the costliest in full.
impl Render for BudgetReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let costliest = self.costliest();
        if !self.agents.is_empty() {
            self.write_sessions(f, surface)?;
        }
        costliest.write_files(f, surface)?;
        writeln!(f, "\n{}", self.verdict())?;
        if self.status != BudgetStatus::Ok {
            costliest.write_remedies(f)?;
        }
        self.write_remarks(f, surface)?;
        self.write_left_out(f, surface)
    }
}

impl BudgetReport {
    /// The verdict on the costliest session, in one sentence.
    pub fn verdict(&self) -> String {
        self.costliest().own_verdict()
    }

    /// The verdict on `total`, whatever those of `agents` are.
    pub(crate) fn own_verdict(&self) -> String {
        let (target, max) = (thousands(self.target_tokens), thousands(self.max_tokens));
        let session = self
            .agent
            .map_or("session".into(), |host| format!("{} session", host.title()));
        let over = |limit: usize| self.figure(self.total - limit);
        let standing = match self.own_status() {
            BudgetStatus::Ok => format!("within the target of {target} (max {max})"),
            BudgetStatus::OverTarget => {
                format!(
                    "{} over the target of {target} (max {max})",
                    over(self.target_tokens)
                )
            }
            BudgetStatus::OverMax => {
                format!(
                    "{} over the max of {max} (target {target})",
                    over(self.max_tokens)
                )
            }
        };
        format!(
            "Every {session} starts with {} tokens, {standing}.",
            self.figure(self.total)
        )
    }

    fn title(&self) -> &'static str {
        self.agent.map_or("Always loaded", Host::title)
    }

    fn figure(&self, tokens: usize) -> String {
        figure(tokens, self.estimated)
    }

    /// A bar is full at the target, or at the costliest total if that is more.
    fn write_row(
        &self,
        f: &mut fmt::Formatter<'_>,
        tokens: usize,
        full: usize,
        label: &str,
    ) -> fmt::Result {
        let bar = "#".repeat((tokens * BAR_WIDTH).div_ceil(full.max(self.target_tokens).max(1)));
        writeln!(f, "{:>8}  {bar:.<BAR_WIDTH$}  {label}", self.figure(tokens))
    }

    fn write_sessions(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        writeln!(
            f,
            "Sent at session start ({} lists one):",
            surface.setting("agent", "NAME")
        )?;
        let mut sessions = self.sessions();
        sessions.retain(|session| session.agent.is_some() || session.total > 0);
        sessions.sort_by_key(|session| (session.agent.is_none(), std::cmp::Reverse(session.total)));
        let names = || {
            sessions
                .iter()
                .map(|session| session.agent.map_or("always_load", Host::name))
        };
        let width = names().map(str::len).max().unwrap_or(0);
        for (session, name) in sessions.iter().zip(names()) {
            let standing = match session.own_status() {
                BudgetStatus::Ok => "",
                BudgetStatus::OverTarget => "; over the target",
                BudgetStatus::OverMax => "; over the max",
            };
            let label = format!(
                "{name:<width$}  {}{standing}",
                counted_by(session.tokenizer, session.estimated)
            );
            session.write_row(f, session.total, self.costliest().total, &label)?;
        }
        writeln!(f)
    }

    fn write_files(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let counted_by = counted_by(self.tokenizer, self.estimated);
        match self.agent {
            Some(host) => writeln!(f, "Loaded in {} ({counted_by}):", host.title())?,
            None => writeln!(f, "Always loaded ({counted_by}):")?,
        }
        let (mut listed, others): (Vec<&LoadedFile>, Vec<_>) =
            self.files.iter().partition(|file| file.listed);
        listed.sort_by_key(|file| std::cmp::Reverse(file.tokens));
        let (largest, rest) = listed.split_at(listed.len().min(LISTED_DESCRIPTIONS));
        let rows = || others.iter().chain(largest);
        let width = rows()
            .map(|file| file.path.chars().count())
            .max()
            .unwrap_or(0)
            .min(PATH_COLUMN);
        for LoadedFile {
            path,
            tokens,
            via,
            copies,
            ..
        } in rows()
        {
            let label = match (self.agent, copies) {
                (None, _) => path.clone(),
                (Some(_), 1) => format!("{path:<width$}  {via}"),
                (Some(_), _) => format!("{path:<width$}  {via}; sent {copies} times"),
            };
            self.write_row(f, *tokens, self.total, &label)?;
        }
        if !rest.is_empty() {
            let label = counted(rest.len(), "more description") + json_has_them(surface);
            self.write_row(
                f,
                rest.iter().map(|file| file.tokens).sum(),
                self.total,
                &label,
            )?;
        }
        self.write_row(f, self.total, self.total, "total")
    }

    fn write_remedies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.largest_sections.is_empty() {
            writeln!(f, "\nThe largest sections:")?;
        }
        for section in &self.largest_sections {
            let cost = self.figure(section.tokens);
            writeln!(
                f,
                "{cost:>8}  {}:{}  {}",
                section.path, section.line, section.heading
            )?;
        }
        if let Some(plan) = &self.offload_plan {
            write!(f, "\n{plan}")?;
        }
        let raised = self.total.next_multiple_of(500);
        let file = self.basis.target_file.unwrap_or(OWN_FILE);
        writeln!(
            f,
            "\nOr raise the target, in {file}:\n  [context.budget]\n  target_tokens = {raised}"
        )?;
        if raised > self.max_tokens {
            writeln!(f, "  max_tokens = {}", raised * 2)?;
        }
        Ok(())
    }

    /// The remarks on every session, each once.
    fn write_remarks(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let mut remarks: Vec<String> = self
            .sessions()
            .iter()
            .flat_map(|session| session.remarks(surface))
            .collect();
        let mut seen = foldhash::HashSet::default();
        remarks.retain(|remark| seen.insert(remark.clone()));
        if !remarks.is_empty() {
            writeln!(f)?;
        }
        remarks
            .iter()
            .take(LISTED_REMARKS)
            .try_for_each(|remark| writeln!(f, "{remark}"))?;
        if remarks.len() > LISTED_REMARKS {
            writeln!(
                f,
                "and {} more{}",
                thousands(remarks.len() - LISTED_REMARKS),
                json_has_them(surface)
            )?;
        }
        Ok(())
    }

    /// This session's cuts, problems, notices and notes.
    fn remarks(&self, surface: Surface) -> Vec<String> {
        let mut remarks: Vec<String> = self.cuts.iter().map(ToString::to_string).collect();
        remarks.extend(self.problems.iter().map(ToString::to_string));
        for notice in &self.notices {
            let importer = self
                .agent
                .filter(|host| !host.profile().setup.import_into.is_empty());
            remarks.push(
                match importer.filter(|_| notice.rule == Rule::AgentsFileUnread) {
                    Some(host) if self.basis.is_at_root => {
                        format!("{notice}; `ctxdex init --agent {}` imports it", host.name())
                    }
                    _ => notice.to_string(),
                },
            );
        }
        remarks.extend(self.notes.iter().map(|note| note.on(surface).to_string()));
        remarks
    }

    fn write_left_out(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let (costliest, mut lines) = (self.costliest(), Vec::new());
        if let Some(host) = costliest.agent {
            let users_files = match surface {
                _ if self.basis.counts_users_files => "",
                Surface::Cli => "your own files (--user), ",
                Surface::Mcp => "the user's own files, ",
            };
            lines.push(format!(
                "Not counted: {users_files}the host's prompt and tools, {}.",
                host.profile().uncounted
            ));
        }
        for (label, paths) in [
            ("To be always loaded, but not sent", &costliest.unsent),
            ("Missing", &self.missing),
        ] {
            let (named, rest) = paths.split_at(paths.len().min(NAMED_PATHS));
            if !rest.is_empty() {
                lines.push(format!(
                    "{label}: {} and {} more",
                    named.join(", "),
                    thousands(rest.len())
                ));
            } else if !named.is_empty() {
                lines.push(format!("{label}: {}", named.join(", ")));
            }
        }
        let tokenizer = self.basis.index_tokenizer;
        let by = if tokenizer == costliest.tokenizer {
            String::new()
        } else {
            format!(" by {tokenizer}")
        };
        if self.folder_pages.files > 0 {
            let (pages, cost) = (
                counted(self.folder_pages.files, "page"),
                tokenizer.label(self.folder_pages.tokens),
            );
            lines.push(format!(
                "Reading every folder's index too would add {cost}{by} ({pages})."
            ));
        }
        if self.on_demand.files > 0 {
            let (documents, cost) = (
                counted(self.on_demand.files, "document"),
                tokenizer.label(self.on_demand.tokens),
            );
            lines.push(format!("On demand: {documents}, {cost}{by}."));
        }
        if lines.is_empty() {
            Ok(())
        } else {
            writeln!(f, "\n{}", lines.join("\n"))
        }
    }
}

impl Render for BudgetNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match self {
            Self::NoHook(host) => write!(
                f,
                "{} has no hook to give it the always-load files; `ctxdex init --agent {}` adds one.",
                host.title(),
                host.name()
            ),
            Self::ServersNotStarted(names) => {
                let command = if surface == Surface::Cli {
                    "--mcp"
                } else {
                    "`ctxdex budget --mcp`"
                };
                write!(
                    f,
                    "MCP servers not counted: {}. {command} starts them to count their tools.",
                    names.join(", ")
                )
            }
            Self::ServerFailed { name, cause } => {
                write!(f, "The MCP server {name} is not counted: {cause}.")
            }
        }
    }
}

fn counted_by(tokenizer: Tokenizer, estimated: bool) -> String {
    format!("{tokenizer}{}", if estimated { ", estimated" } else { "" })
}

fn json_has_them(surface: Surface) -> &'static str {
    match surface {
        Surface::Cli => " (--json lists them)",
        Surface::Mcp => "",
    }
}
