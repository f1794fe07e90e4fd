//! `ctxdex check`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::document::handoff::Form;
use ctxdex::upkeep::check::{self, CheckRequest};

use super::session::{Outcome, Session};

/// Check the budget, pages, links, skills and handoff files: one gate for CI
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex check
  ctxdex check --fix --dry-run       Show what has one clear answer
  ctxdex check --write-baseline      From now on, fail only on new findings
  ctxdex check --format github
  ctxdex check context/HANDOVER.md --form handoff

Exits 1 if any finding is an error.")]
pub struct Args {
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Hold the files to this form: handoff, report, verdict, slice, resume, state, pulse or drop
    #[arg(long, requires = "paths")]
    form: Option<Form>,
    /// Mend the findings that have one clear answer, then report the rest
    #[arg(long)]
    fix: bool,
    /// With --fix, show the changes and make none
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Accept all present findings, by writing them to ctxdex-baseline.jsonl
    #[arg(long, conflicts_with_all = ["paths", "fix", "no_baseline"])]
    write_baseline: bool,
    /// Also report the findings that the baseline accepts
    #[arg(long)]
    no_baseline: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The most findings to show for each rule; 0 for all
    #[arg(long, short = 'n', default_value_t = 5, value_name = "N")]
    limit: usize,
    /// Accepted for symmetry with `groom`: no rule depends on today's date
    #[arg(long = "now", hide = true, value_parser = parse_date)]
    _now: Option<jiff::Timestamp>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Short, grouped by rule
    #[default]
    Text,
    /// Annotations for GitHub Actions
    Github,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        // The snapshot's warnings are among the findings, so they are not printed first.
        let project = session.project()?;
        let request = CheckRequest {
            paths: self.paths,
            form: self.form,
            limit: self.limit,
            ignores_baseline: self.no_baseline,
        };
        let checked = if self.fix {
            check::fix::run(&project, &request, self.dry_run)?
        } else if self.write_baseline {
            check::write_baseline(project.snapshot()?.view())?
        } else {
            check::run(project.snapshot()?.view(), &request)?
        };
        match self.format {
            Format::Github if !session.json => {
                session.print_text(&checked.to_github(project.root()))?
            }
            _ => session.print(&checked)?,
        };
        Ok(Outcome::finding_if(checked.errors > 0))
    }
}
