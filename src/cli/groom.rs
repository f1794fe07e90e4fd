//! `ctxdex groom`, `groom apply` and `groom restore`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::upkeep::groom::{
    self, ArchiveReport, ArchiveRequest, Chosen, GroomRequest, GroomRule, RestoreRequest,
};

use super::session::{Outcome, Session};

/// Find what to archive, shorten or remove; archive it; bring it back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex groom                              The report, which changes nothing
  ctxdex groom --rule finished --limit 0
  ctxdex groom --format markdown
  ctxdex groom apply --all --dry-run")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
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

#[derive(clap::Subcommand)]
enum Command {
    Apply(Apply),
    Restore(Restore),
}

/// Move archive candidates to the archive folder, keeping links whole
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("choice").args(["references", "rule", "all"]).required(true).multiple(true),
    after_help = "\
Examples:
  ctxdex groom apply --all --dry-run
  ctxdex groom apply --rule finished
  ctxdex groom apply context/logs/2026/09"
)]
struct Apply {
    /// The candidates with these paths or IDs, or in these folders
    #[arg(value_name = "REF")]
    references: Vec<String>,
    /// The candidates of these rules
    #[arg(long, value_delimiter = ',')]
    rule: Vec<GroomRule>,
    /// Every archive candidate
    #[arg(long, conflicts_with = "references")]
    all: bool,
    /// Show the moves, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Bring archived documents back, byte for byte
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex groom restore WarmOak
  ctxdex groom restore --all")]
struct Restore {
    /// IDs, or paths or folders, in the archive or as they were before
    #[arg(value_name = "REF", required_unless_present = "all")]
    references: Vec<String>,
    /// Everything that `groom apply` has archived
    #[arg(long, conflicts_with = "references")]
    all: bool,
    /// Show the moves, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Short, grouped by rule
    #[default]
    Text,
    /// Every candidate, for review
    Markdown,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let Self {
            command,
            rule: rules,
            limit,
            format,
            now,
        } = self;
        let snapshot = session.snapshot()?;
        match command {
            None => {
                let grooming = groom::run(snapshot.view(), &GroomRequest { now, rules, limit })?;
                match format {
                    Format::Markdown if !session.json => {
                        session.print_text(&grooming.to_markdown())
                    }
                    _ => session.print(&grooming),
                }
            }
            Some(Command::Apply(Apply {
                references,
                rule,
                dry_run,
                ..
            })) => {
                let rules = [rules, rule].concat();
                let request = ArchiveRequest {
                    chosen: chosen(references),
                    rules,
                    now,
                    dry_run,
                };
                conclude(session, &groom::archive(&session.project()?, &request)?)
            }
            Some(Command::Restore(Restore {
                references,
                dry_run,
                ..
            })) => {
                let request = RestoreRequest {
                    chosen: chosen(references),
                    dry_run,
                };
                conclude(session, &groom::restore(&session.project()?, &request)?)
            }
        }
    }
}

fn chosen(references: Vec<String>) -> Chosen {
    if references.is_empty() {
        Chosen::All
    } else {
        Chosen::Named(references)
    }
}

fn conclude(session: &Session, moves: &ArchiveReport) -> Result<Outcome> {
    session.print(moves)?;
    Ok(Outcome::finding_if(
        !moves.skipped.is_empty() || !moves.problems.is_empty(),
    ))
}
