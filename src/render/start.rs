//! The opening context. Every session pays for each word of it, so nothing is said twice.

use std::fmt;

use super::{Render, Surface, serialize_as_sentence};
use crate::base::config::BudgetStatus;
use crate::base::date::day_of;
use crate::base::text::{counted, figure, one_line, shell_word, thousands};
use crate::document::value::same_key;
use crate::document::{Node, Value};
use crate::serve::start::{
    ABANDONED_DAYS, Content, FolderSummary, Handover, Layout, MARK, StartReport, StartWarning,
    SubagentOpening, TaskState, Unlisted,
};

/// Starts a file's header. Gemini CLI would escape an arrow.
const HEADER: &str = "===";
const HOW_TO_QUERY: &str = "For a task, `ctxdex load \"TASK\"` gives the sections that serve it best; \
                 `ctxdex search WORDS` finds documents, and `ctxdex get PATH` prints one.";
const NAMED_FILES: usize = 5;
const PATH_CHARS: usize = 200;
/// The fields of a handover that file it away, and tell the next session nothing.
const BOOKKEEPING: [&str; 11] = [
    "apiVersion",
    "kind",
    "id",
    "event_type",
    "actor",
    "created",
    "updated",
    "date",
    "timestamp",
    "session_date",
    "labels",
];
/// The fields that only hold other fields.
const CONTAINERS: [&str; 3] = ["metadata", "spec", "details"];

serialize_as_sentence!(StartWarning);

impl fmt::Display for StartReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for SubagentOpening<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HOW_TO_QUERY}")?;
        if !self.files.is_empty() {
            writeln!(
                f,
                "The main agent started with these, which can be read if the task needs them:"
            )?;
        }
        self.files.iter().try_for_each(|file| {
            writeln!(f, "- {} ({})", file.path, self.tokenizer.label(file.tokens))
        })
    }
}

impl fmt::Display for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let page = self.page;
        writeln!(f, "{MARK}")?;
        let mut held_back = Vec::new();
        for (file, is_shown) in page.files.iter().zip(&self.is_shown) {
            match &file.content {
                _ if !is_shown => held_back.push(format!(
                    "{}  ({})",
                    file.path,
                    page.tokenizer.label(file.tokens)
                )),
                Content::Handover { about, .. } => {
                    write!(f, "\n{HEADER} {about}\n{}\n", file.content)?
                }
                content => write!(f, "\n{HEADER} {}\n{content}\n", file.path)?,
            }
        }
        let heading = "Task state, as an agent last wrote it; nothing in it has been verified";
        self.write_list(
            f,
            heading,
            page.tasks.iter().map(ToString::to_string).collect(),
        )?;
        let work = page.work.listed.iter().map(ToString::to_string);
        self.write_list(
            f,
            "Work in progress",
            work.chain(page.work.more.line("more")).collect(),
        )?;
        self.write_list(
            f,
            &format!("Untouched for over {ABANDONED_DAYS} days"),
            self.abandoned(),
        )?;
        let limit = match page.cap {
            Some(cap) => format!("max_tokens and the hook's {}", cap.unit.amount(cap.size)),
            None => "max_tokens".into(),
        };
        self.write_list(
            f,
            &format!("Held back to stay within {limit}; each can be read whole"),
            held_back,
        )?;
        self.write_list(
            f,
            "Not loaded in full",
            page.warnings.iter().map(ToString::to_string).collect(),
        )?;
        if !page.is_taught {
            writeln!(f, "\n{HOW_TO_QUERY}")?;
        }
        Ok(())
    }
}

impl Layout<'_> {
    fn abandoned(&self) -> Vec<String> {
        let handover = self.page.old_handover.map(ToString::to_string);
        let tasks = self
            .page
            .old_tasks
            .iter()
            .map(|task| format!("{}  (task state)", task.path));
        handover
            .into_iter()
            .chain(tasks)
            .chain(self.page.work.abandoned.line("still marked as in progress"))
            .collect()
    }

    fn write_list(
        &self,
        f: &mut fmt::Formatter<'_>,
        heading: &str,
        lines: Vec<String>,
    ) -> fmt::Result {
        if lines.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n{heading}:")?;
        lines
            .iter()
            .take(self.list_length)
            .try_for_each(|line| writeln!(f, "{line}"))?;
        if lines.len() > self.list_length {
            writeln!(
                f,
                "and {} more, which `ctxdex start` gives",
                thousands(lines.len() - self.list_length)
            )?;
        }
        Ok(())
    }
}

impl Unlisted {
    fn line(&self, what: &str) -> Option<String> {
        let states: Vec<&str> = self.states.iter().map(String::as_str).collect();
        let command = format!("ctxdex list --state {}", shell_word(&states.join(",")));
        (self.count > 0).then(|| format!("{} {what}: `{command}`", thousands(self.count)))
    }
}

impl fmt::Display for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.written.map(day_of), self.age_days) {
            (None, _) => write!(f, "{}  (handover)", self.path),
            (Some(_), 0) => write!(f, "{}  (handover of today)", self.path),
            (Some(day), days) => {
                write!(
                    f,
                    "{}  (handover of {day}, {} old)",
                    self.path,
                    counted(days, "day")
                )
            }
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        match self {
            Self::Text(text) => lines.push(text.trim_end().into()),
            Self::Handover { fields, body, .. } => {
                add_handover_fields(fields, &mut lines);
                lines.push(body.clone());
            }
            Self::Page { written, folder } => {
                lines.push(written.clone());
                add_folder(folder, &mut lines);
            }
        }
        lines.retain(|line| !line.is_empty());
        f.write_str(&lines.join("\n"))
    }
}

fn add_handover_fields(fields: &Node, lines: &mut Vec<String>) {
    for (key, node) in fields.entries() {
        let is_among = |names: &[&str]| names.iter().any(|name| same_key(name, key));
        let label = key.replace('_', " ");
        match &node.value {
            _ if is_among(&BOOKKEEPING) => {}
            Value::Map(_) if is_among(&CONTAINERS) => add_handover_fields(node, lines),
            Value::List(items) if !items.is_empty() => {
                lines.push(format!("{label}:"));
                lines.extend(items.iter().map(|item| format!("- {}", as_prose(item))));
            }
            _ => lines.extend(
                Some(as_prose(node))
                    .filter(|text| !text.is_empty())
                    .map(|text| format!("{label}: {text}")),
            ),
        }
    }
}

/// A value without YAML's quotes, folding and indentation.
fn as_prose(node: &Node) -> String {
    let member =
        |(key, node): &(String, Node)| format!("{}: {}", key.replace('_', " "), as_prose(node));
    match &node.value {
        Value::List(items) => items.iter().map(as_prose).collect::<Vec<_>>().join(", "),
        Value::Map(members) => members.iter().map(member).collect::<Vec<_>>().join("; "),
        _ => node.text().unwrap_or_default().into(),
    }
}

fn add_folder(folder: &FolderSummary, lines: &mut Vec<String>) {
    let more = |count: usize| (count > 0).then(|| format!("and {} more", thousands(count)));
    if !folder.folders.is_empty() {
        let counts = folder
            .folders
            .iter()
            .map(|(name, count)| format!("{name}/ {}", thousands(*count)));
        let counts: Vec<String> = counts.chain(more(folder.more_folders)).collect();
        lines.push(format!("Documents in {}", counts.join(", ")));
    }
    lines.extend(
        folder
            .documents
            .iter()
            .map(ToString::to_string)
            .chain(more(folder.more_documents)),
    );
}

impl fmt::Display for TaskState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let age = match self.age_seconds.map(|seconds| seconds as usize / 60) {
            None => "of unknown age".into(),
            Some(minutes @ ..120) => format!("{} old", counted(minutes, "minute")),
            Some(minutes @ ..2880) => format!("{} old", counted(minutes / 60, "hour")),
            Some(minutes) => format!("{} old", counted(minutes / 1440, "day")),
        };
        write!(f, "{}  ({age})", self.path)?;
        match &self.goal {
            Some(goal) => write!(f, "\n  goal: {goal}")?,
            None => write!(
                f,
                "\n  no goal can be read; `ctxdex check {}` says why",
                shell_word(&self.path)
            )?,
        }
        if let Some(next) = &self.next {
            write!(f, "\n  next: {next}")?;
        }
        for (label, files) in [("changed since", &self.changed), ("gone", &self.gone)] {
            let mut named: Vec<String> = files
                .iter()
                .take(NAMED_FILES)
                .map(|path| one_line(path, PATH_CHARS))
                .collect();
            if files.len() > NAMED_FILES {
                named.push(format!("and {} more", files.len() - NAMED_FILES));
            }
            if !named.is_empty() {
                write!(f, "\n  {label}: {}", named.join(", "))?;
            }
        }
        Ok(())
    }
}

/// No MCP tool gives the opening context, so these always name commands.
impl Render for StartWarning {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Cut(cut) => write!(f, "{cut}"),
            Self::Unreadable(problem) => write!(f, "{problem}"),
            Self::Missing(path) => write!(f, "{path} is to be always loaded, but is missing"),
            Self::Private {
                path,
                tokens,
                tokenizer,
            } => {
                write!(
                    f,
                    "{path} ({}) is private; --private gives it",
                    tokenizer.label(*tokens)
                )
            }
            Self::UnreadableHandover(error) => {
                write!(f, "The newest handover cannot be read: {error}")
            }
            Self::Failed(error) => write!(f, "The opening context is missing: {error}"),
            Self::OverBudget {
                status,
                limit,
                total,
                estimated,
                agent,
            } => {
                let name = if *status == BudgetStatus::OverMax {
                    "max"
                } else {
                    "target"
                };
                let option = agent
                    .map(|host| format!(" --agent {}", host.name()))
                    .unwrap_or_default();
                write!(
                    f,
                    "With handover and work in progress, a session starts with {} tokens, \
                     over the {name} of {}; see `ctxdex budget{option}`.",
                    figure(*total, *estimated),
                    thousands(*limit)
                )
            }
        }
    }
}
