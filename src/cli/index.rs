//! `ctxdex index`

use std::path::PathBuf;

use ctxdex::Result;
use ctxdex::find::semantic::{self, EmbedRequest};
use ctxdex::serve::pages::{self, Pages};

use super::session::{Outcome, Session, warn};

/// Refresh the cache and write the INDEX.md pages and the map
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex index
  ctxdex index --check    In CI: fail if a page is out of date")]
pub struct Args {
    /// Write no page; exit 1 and show what is missing if one is stale
    #[arg(long, conflicts_with = "cache_only")]
    check: bool,
    /// Refresh the cache only
    #[arg(long)]
    cache_only: bool,
    /// Also embed the text, for search by meaning; downloads a model the first time
    #[arg(long, conflicts_with = "check")]
    semantic: bool,
    /// Embed with the model in this folder from now on, or with `default`
    #[arg(long, requires = "semantic", value_name = "DIR")]
    model: Option<PathBuf>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let pages = match (self.check, self.cache_only) {
            (true, _) => Pages::Check,
            (_, true) => Pages::Skip,
            _ => Pages::Write,
        };
        let project = session.project()?;
        let snapshot = project.snapshot()?;
        let mut indexed = pages::run(snapshot.view(), pages)?;
        if !self.check {
            indexed.semantic = semantic::embed(
                &project,
                snapshot.view(),
                &EmbedRequest {
                    requested: self.semantic,
                    model: self.model,
                },
            )?;
        }
        indexed.problems.iter().for_each(warn);
        session.print(&indexed)?;
        Ok(Outcome::finding_if(!indexed.pages_are_current()))
    }
}
