//! `ctxdex usage`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::upkeep::usage::{self, UsageRequest};

use super::session::{Outcome, Session};

/// Show what agents on this machine were offered, and what they read
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex usage
  ctxdex usage --since 2026-09-01")]
pub struct Args {
    /// Leave out what happened before this date
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    since: Option<jiff::Timestamp>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        session.print(&usage::run(
            snapshot.view(),
            &UsageRequest { since: self.since },
        )?)
    }
}
