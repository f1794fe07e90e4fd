//! `ctxdex completions`

use clap::CommandFactory;
use clap_complete::Shell;
use ctxdex::{Error, Result};

use super::Cli;
use super::session::{Outcome, Session};

/// Print a shell completion script, or write the man pages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex completions bash > ~/.local/share/bash-completion/completions/ctxdex
  ctxdex completions --man ~/.local/share/man/man1")]
pub struct Args {
    /// The shell to complete for
    #[arg(required_unless_present = "man", conflicts_with = "man")]
    shell: Option<Shell>,
    /// Write a man page for each command into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<std::path::PathBuf>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        if let Some(folder) = self.man {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            written.map_err(|cause| Error::io(folder.display(), cause))?;
        }
        let mut script = Vec::new();
        if let Some(shell) = self.shell {
            clap_complete::generate(shell, &mut Cli::command(), "ctxdex", &mut script);
        }
        session.print_text(&String::from_utf8_lossy(&script))
    }
}
