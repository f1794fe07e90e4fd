//! `ctxdex index`

use ctxdex::{Pages, Result};

use super::session::{Outcome, Session, warn};

/// Refresh the cache and write the INDEX.md pages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex index
  ctxdex index --check    In CI: fail if a page is out of date")]
pub struct Args {
    /// Write no page; exit 1 and show the difference if one is stale
    #[arg(long, conflicts_with = "cache_only")]
    check: bool,
    /// Refresh the cache only
    #[arg(long)]
    cache_only: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let pages = match (self.check, self.cache_only) {
            (true, _) => Pages::Check,
            (_, true) => Pages::Skip,
            _ => Pages::Write,
        };
        let indexed = session.project()?.snapshot()?.index(pages)?;
        indexed.problems.iter().for_each(warn);
        session.print(&indexed)?;
        Ok(Outcome::finding_if(!indexed.pages_are_current()))
    }
}
