//! `ctxdex budget`

use std::path::{Path, PathBuf};

use ctxdex::base::tokens::Tokenizer;
use ctxdex::upkeep::budget::{self, BudgetRequest, BudgetStatus};
use ctxdex::upkeep::slim;
use ctxdex::{Error, Result};

use super::agent::{self, Agents};
use super::session::{Outcome, Session};

/// Count what is loaded at session start, against the budget
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex budget
  ctxdex budget --agent claude --user --mcp
  ctxdex budget --agent all
  ctxdex budget --tokenizer claude
  ctxdex budget --diff main --format markdown
  ctxdex budget --html budget.html")]
pub struct Args {
    /// Follow what this agent's host loads when started in the current folder
    #[arg(long, value_name = "NAME", value_parser = agent::one_or_all(), ignore_case = true)]
    agent: Option<Agents>,
    /// Count your own files too, such as ~/.claude/CLAUDE.md
    #[arg(long)]
    user: bool,
    /// Count the tools of other MCP servers too; this runs the commands in the hosts' settings
    #[arg(long)]
    mcp: bool,
    /// o200k_base, cl100k_base or claude [default: from the config, or the agent's]
    #[arg(long, value_name = "NAME")]
    tokenizer: Option<Tokenizer>,
    /// Show how each file's cost has changed since a git revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["user", "mcp", "html"])]
    diff: Option<String>,
    /// How to print --diff
    #[arg(long, value_enum, requires = "diff")]
    format: Option<Format>,
    /// Write a page with each agent's budget and a treemap of the tree; `-` prints it
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a pull request
    Markdown,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let prints_page = self.html.as_deref() == Some(Path::new("-"));
        if session.json && (prints_page || self.format.is_some()) {
            return Err(Error::invalid(
                "--json cannot be used with --format or `--html -`",
            ));
        }
        let snapshot = session.snapshot()?;
        let folder = session.folder(snapshot.root());
        let agent = match self.agent {
            Some(Agents::One(host)) => Some(host),
            Some(Agents::All) | None => None,
        };
        let request = BudgetRequest {
            tokenizer: self.tokenizer,
            agent,
            folder,
            user: self.user,
            start_servers: self.mcp,
        };
        let budget = match self.agent {
            Some(Agents::All) => budget::of_every_host(snapshot.view(), &request)?,
            _ => budget::run(snapshot.view(), &request)?,
        };
        let budget = slim::advise(snapshot.view(), budget);
        let outcome = Outcome::finding_if(budget.status == BudgetStatus::OverMax);

        if let Some(file) = &self.html {
            let page = budget::budget_page(snapshot.view(), &budget, &request)?;
            if prints_page {
                return session.print_text(&page.to_string()).and(Ok(outcome));
            }
            page.write(file)?;
        }
        match &self.diff {
            Some(revision) => {
                let diff = budget::budget_diff(snapshot.view(), budget, &request, revision)?;
                match self.format {
                    Some(Format::Markdown) => session.print_text(&diff.to_markdown()),
                    Some(Format::Text) | None => session.print(&diff),
                }
            }
            None => session.print(&budget),
        }?;
        if let Some(file) = self.html.filter(|_| !session.json) {
            session.print_text(&format!("Wrote {}\n", file.display()))?;
        }
        Ok(outcome)
    }
}
