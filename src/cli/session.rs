//! What every command shares: the project, the two output streams and the exit status.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use ctxdex::base::printable;
use ctxdex::base::root::Root;
use ctxdex::index::Progress;
use ctxdex::render::{Surface, warning_lines};
use ctxdex::{Error, ErrorKind, Project, Result, Snapshot};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// A job that ends sooner shows no progress bar.
const QUIET_PERIOD: Duration = Duration::from_millis(300);

/// How a command that could run has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Fine,
    Finding,
}

impl Outcome {
    pub fn finding_if(is_finding: bool) -> Self {
        if is_finding {
            Self::Finding
        } else {
            Self::Fine
        }
    }
}

pub struct Session {
    pub root: Option<PathBuf>,
    pub json: bool,
    /// Whether the command prints documents, whose text passes to a pipe unchanged.
    is_verbatim: bool,
    is_closed: AtomicBool,
}

impl Session {
    pub fn new(root: Option<PathBuf>, json: bool, is_verbatim: bool) -> Self {
        Self {
            root,
            json,
            is_verbatim,
            is_closed: AtomicBool::new(false),
        }
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    pub fn project(&self) -> Result<Project> {
        let project = self
            .root
            .as_ref()
            .map_or_else(|| Project::discover("."), Project::open)?;
        Ok(if io::stderr().is_terminal() {
            project.on_progress(progress_bar())
        } else {
            project
        })
    }

    /// The project's folder in which the command was given. With `-C`, the root.
    pub fn folder(&self, root: &Root) -> String {
        let current = std::env::current_dir()
            .and_then(|folder| folder.canonicalize())
            .ok();
        current
            .filter(|_| self.root.is_none())
            .and_then(|folder| root.strip(&folder))
            .unwrap_or_default()
    }

    /// A fresh snapshot, after warning of what is missing from it.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.project()?.snapshot()?;
        for line in warning_lines(&snapshot.warnings(), Surface::Cli) {
            warn(line);
        }
        Ok(snapshot)
    }

    /// Prints a result as text, or as JSON if that was asked for.
    pub fn print(&self, result: &(impl Display + Serialize)) -> Result<Outcome> {
        if !self.json {
            return self.print_text(&result.to_string());
        }
        let json =
            serde_json::to_string(result).map_err(|cause| Error::invalid(cause.to_string()))?;
        // JSON has its own escapes.
        self.write(&(json + "\n"))
    }

    /// A report may end up on a terminal or in a CI log through a pipe, and must steer neither.
    pub fn print_text(&self, text: &str) -> Result<Outcome> {
        if self.is_verbatim && !io::stdout().is_terminal() {
            self.write(text)
        } else {
            self.write(&printable(text))
        }
    }

    fn write(&self, text: &str) -> Result<Outcome> {
        let mut stdout = io::stdout().lock();
        match stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
        {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                return Err(Error::io("standard output", cause));
            }
            written => self.is_closed.store(written.is_err(), Ordering::Relaxed),
        }
        Ok(Outcome::Fine)
    }
}

/// Says something to the caller that must stay out of the result.
pub fn note(message: impl Display) {
    remark("note", AnsiColor::Cyan, message);
}

pub fn warn(message: impl Display) {
    remark("warning", AnsiColor::Yellow, message);
}

pub fn report(error: &Error) {
    remark("error", AnsiColor::Red, error);
    if let Some(hint) = error.hint() {
        remark("hint", AnsiColor::Cyan, hint);
    }
}

pub fn exit_code(outcome: Result<Outcome>) -> ExitCode {
    ExitCode::from(match outcome.inspect_err(report) {
        Ok(Outcome::Fine) => 0,
        Ok(Outcome::Finding) => 1,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Ambiguous) => 1,
        Err(_) => 2,
    })
}

fn remark(label: &str, colour: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let line = format!(
        "{style}{label}:{style:#} {}\n",
        printable(&message.to_string())
    );
    // With standard error closed, there is nobody left to tell.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

fn progress_bar() -> impl Fn(Progress) + Send + Sync {
    let job: Mutex<Option<(Instant, Option<ProgressBar>)>> = Mutex::default();
    move |Progress { stage, done, total }| {
        let Ok(mut job) = job.lock() else { return };
        if done == total {
            return job
                .take()
                .and_then(|(_, bar)| bar)
                .iter()
                .for_each(ProgressBar::finish_and_clear);
        }
        let (started, bar) = job.get_or_insert_with(|| (Instant::now(), None));
        if started.elapsed() > QUIET_PERIOD {
            let style = || {
                ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left")
                    .expect("a valid template")
            };
            let bar = bar.get_or_insert_with(|| ProgressBar::no_length().with_style(style()));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(stage);
        }
    }
}
