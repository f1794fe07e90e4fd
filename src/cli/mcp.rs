//! `ctxdex mcp`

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
    /// Serve private documents too
    #[arg(long)]
    private: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        // Claude Code does not promise to start a server in the project.
        let start = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty());
        let project = match &session.root {
            Some(root) => Project::open(root)?,
            None => Project::discover(start.unwrap_or(".".into()))?,
        };
        let toolset = if self.processkit { &mcp::DROP_IN } else { &mcp::NATIVE };
        mcp::serve(project, toolset, self.private)?;
        Ok(Outcome::Fine)
    }
}
