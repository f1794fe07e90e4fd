//! `ctxdex map`

use ctxdex::Result;
use ctxdex::serve::pages::map::{self, MapRequest};

use super::session::{Outcome, Session};

/// Print a short map of the documents: each area, and what it is for
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex map
  ctxdex map docs --tokens 500

To keep the map in a file, set `map` under [context.index] and run `ctxdex index`.")]
pub struct Args {
    /// Map only this folder
    #[arg(value_name = "FOLDER")]
    folder: Option<String>,
    /// The most tokens to print [default: map_tokens, which is 1000]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let request = MapRequest {
            folder: self.folder,
            tokens: self.tokens,
        };
        session.print(&map::run(session.snapshot()?.view(), &request)?)
    }
}
