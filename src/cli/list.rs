//! `ctxdex list`

use ctxdex::Result;
use ctxdex::find::list;

use super::filter::FilterArgs;
use super::session::{Outcome, Session};

/// List documents by their metadata, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex list --kind WorkItem --state in-progress,blocked
  ctxdex list --where priority=high --since 2026-03-01")]
pub struct Args {
    /// The most documents to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 20, value_name = "N")]
    limit: usize,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        session.print(&list::run(
            self.filter.view(&snapshot),
            &self.filter.into(),
            self.limit,
        )?)
    }
}
