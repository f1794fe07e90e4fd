//! `ctxdex mcp`

use std::path::{Path, PathBuf};

use ctxdex::{Project, Result};

use super::session::{Outcome, Session};
use crate::mcp;

/// Serve the project to an agent, over MCP on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
The project is the one that -C names, else the one at CLAUDE_PROJECT_DIR, else the one at the current
folder. `ctxdex init` registers the server with your agent.

Examples:
  ctxdex mcp
  ctxdex mcp --processkit   In place of processkit's index-management server")]
pub struct Args {
    /// Offer the tools of processkit's index-management server, with its replies
    #[arg(long)]
    processkit: bool,
    /// List every tool, even for a host that sends each schema with every request
    #[arg(long)]
    all_tools: bool,
    /// Serve private documents too
    #[arg(long)]
    private: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        // Claude Code does not promise to start a server in the project.
        let start = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty());
        let start = PathBuf::from(start.unwrap_or(".".into()));
        let project = match session.root.as_deref().filter(|root| !is_unexpanded(root)) {
            Some(root) => Project::open(root)?,
            None => Project::discover(&start)?,
        };
        let folder = start
            .canonicalize()
            .ok()
            .and_then(|start| project.root().strip(&start));
        let options = mcp::Options {
            toolset: if self.processkit {
                &mcp::DROP_IN
            } else {
                &mcp::NATIVE
            },
            private: self.private,
            all_tools: self.all_tools || self.processkit,
            folder: folder.unwrap_or_default(),
        };
        mcp::serve(project, options)?;
        Ok(Outcome::Fine)
    }
}

/// Cursor passes `${workspaceFolder}` on as it is in a session that has no window.
fn is_unexpanded(root: &Path) -> bool {
    root.to_string_lossy().starts_with("${") && !root.exists()
}
