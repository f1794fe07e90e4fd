//! `ctxdex search`

use std::ffi::OsString;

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
        let Self { text, limit, explain, semantic, filter } = self;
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

/// Keeps the parser from taking the `-draft` in `search plan -draft` for flags, by putting a space
/// before it.
pub fn shield_exclusions(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let is_exclusion = |text: &str| match text.as_bytes() {
        [b'-', b'-' | b'C', ..] | [b'-', b'n', b'0'..=b'9' | b'=', ..] => false,
        [b'-', _, _, ..] => true,
        _ => false,
    };
    let mut is_search = false;
    arguments.map(move |argument| {
        is_search |= argument == "search";
        match argument.to_str() {
            Some(text) if is_search && is_exclusion(text) => format!(" {text}").into(),
            _ => argument,
        }
    })
}
