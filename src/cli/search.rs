//! `ctxdex search`

use ctxdex::Result;
use ctxdex::find::search::{self, SearchRequest};

use super::filter::FilterArgs;
use super::semantic::SemanticArgs;
use super::session::{Outcome, Session};

/// Rank documents by their words, and show each one's best passage
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex search why do we retry uploads
  ctxdex search '\"exact phrase\" migrat* -draft'
  ctxdex search backoff --kind DecisionRecord --explain")]
pub struct Args {
    /// Any text; "a phrase", -word and prefix* are operators
    #[arg(required = true)]
    text: Vec<String>,
    /// The most hits to show; 0 for all
    #[arg(long, short = 'n', default_value_t = 10, value_name = "N")]
    limit: usize,
    /// Show what each score is made of
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let Self {
            text,
            limit,
            explain,
            semantic,
            filter,
        } = self;
        let snapshot = session.snapshot()?;
        let view = filter.view(&snapshot);
        let request = SearchRequest {
            filter: filter.into(),
            limit,
            explain,
            semantic: semantic.into(),
            ..SearchRequest::new(text.join(" "))
        };
        session.print(&search::run(view, &request)?)
    }
}
