//! `ctxdex packet assign`

use ctxdex::delegate::packet::PacketRequest;
use ctxdex::delegate::run::{self, AssignRequest, OrderRequest};
use ctxdex::render::Surface;
use ctxdex::{Result, Snapshot};

use super::build::ContentArgs;
use super::order::TermsArgs;
use crate::cli::session::{Outcome, Session, note};

/// Hand out a piece of work, and print the prompt for its agent
#[derive(clap::Args)]
#[command(
    mut_arg("private", |flag| flag.hide(true)),
    after_help = "\
Examples:
  ctxdex packet assign --id jitter --objective 'Add jitter to retries' --allow src/ingest \\
      --criterion 'make test passes'
  ctxdex packet assign --review jitter
  ctxdex packet assign --id jitter"
)]
pub struct Args {
    /// What the agent is to do
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["id", "review", "rival_of"])]
    objective: Option<String>,
    /// Who it is for [default: implementer, or reviewer with --review]
    #[arg(long)]
    role: Option<String>,
    /// The order's ID; alone, print that order's prompt again [default: the role and a number]
    #[arg(long)]
    id: Option<String>,
    /// Have the work of this order reviewed
    #[arg(long, value_name = "ID", conflicts_with = "rival_of")]
    review: Option<String>,
    /// The run's folder [default: .delegation]
    #[arg(long, value_name = "DIR")]
    run: Option<String>,
    /// Put the text to read in the prompt, instead of a list
    #[arg(long)]
    inline: bool,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    content: ContentArgs,
}

impl Args {
    pub fn run(self, session: &Session, snapshot: &Snapshot) -> Result<Outcome> {
        let view = self.content.view(snapshot);
        let request = AssignRequest {
            run: self.run,
            packet: PacketRequest {
                role: self.role.unwrap_or_default(),
                objective: self.objective.unwrap_or_default(),
                ..self.content.into()
            },
            order: OrderRequest {
                id: self.id,
                ..self.terms.into()
            },
            review: self.review,
            inline: self.inline,
        };
        let report = run::assign(view, &request)?;
        let outcome = session.print(&report)?;
        if !session.json {
            report.remarks(Surface::Cli).iter().for_each(note);
        }
        Ok(outcome)
    }
}
