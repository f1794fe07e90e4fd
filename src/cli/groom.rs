//! `ctxdex groom`

use ctxdex::{GroomRequest, GroomRule, Result, parse_date};

use super::session::{Outcome, Session};

/// Find what to archive, shorten or remove; changes nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex groom
  ctxdex groom --rule finished --limit 0
  ctxdex groom --format markdown > report.md")]
pub struct Args {
    /// Only these rules, such as finished or old-log
    #[arg(long, value_delimiter = ',')]
    rule: Vec<GroomRule>,
    /// The most candidates to show for each rule; 0 for all
    #[arg(long, short = 'n', default_value_t = GroomRequest::default().limit, value_name = "N")]
    limit: usize,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Count ages up to this date [default: today]
    #[arg(long, value_name = "DATE", value_parser = parse_date, global = true)]
    now: Option<jiff::Timestamp>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// Short, grouped by rule
    #[default]
    Text,
    /// Every candidate, for review
    Markdown,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let request = GroomRequest { now: self.now, rules: self.rule, limit: self.limit };
        let grooming = session.snapshot()?.groom(&request)?;
        match self.format {
            Format::Markdown if !session.json => session.print_text(&grooming.to_markdown()),
            _ => session.print(&grooming),
        }
    }
}
