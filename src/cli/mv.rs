//! `ctxdex mv`

use ctxdex::Result;
use ctxdex::upkeep::mv::{self, MvRequest};

use super::session::{Outcome, Session};

/// Move or rename a document or a folder, and mend every reference to it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex mv docs/setup.md docs/install.md
  ctxdex mv docs/setup.md docs/guides/       Into a folder
  ctxdex mv docs manual --dry-run            Show each line that would change")]
pub struct Args {
    /// A file or a folder, or the ID or name of a document
    from: String,
    /// Its new path, or a folder to move it into
    to: String,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let project = session.project()?;
        let folder = session.folder(project.root());
        let request = MvRequest {
            from: self.from,
            to: self.to,
            folder,
            dry_run: self.dry_run,
        };
        let report = mv::run(&project, &request)?;
        session.print(&report)?;
        Ok(Outcome::finding_if(!report.problems.is_empty()))
    }
}
