//! `ctxdex load`

use ctxdex::Result;
use ctxdex::serve::load::{self, LoadNote, LoadRequest};

use super::filter::FilterArgs;
use super::semantic::SemanticArgs;
use super::session::{Outcome, Session};

/// Print the passages that best serve a task, within a token cap
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex load add jitter to the upload retries
  ctxdex load --for src/alerts/send.rs --tokens 800")]
pub struct Args {
    /// The task, in plain prose
    #[arg(required_unless_present = "for_path")]
    task: Vec<String>,
    /// Room to fill with all that is relevant [default: stop when the rest will not help, by 2000]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
    /// Also give what governs this source file, or mentions it
    #[arg(long = "for", value_name = "PATH")]
    for_path: Option<String>,
    /// Leave out a document that you already have
    #[arg(long, value_name = "REF")]
    skip: Vec<String>,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let Self {
            task,
            tokens,
            for_path,
            skip,
            semantic,
            filter,
        } = self;
        let snapshot = session.snapshot()?;
        let view = filter.view(&snapshot);
        let request = LoadRequest {
            task: task.join(" "),
            tokens,
            for_path,
            skip,
            filter: filter.into(),
            semantic: semantic.into(),
        };
        let loaded = load::run(view, &request)?;
        if loaded.tokens == 0 {
            super::session::warn(LoadNote::NothingFits);
        }
        session.print(&loaded)
    }
}
