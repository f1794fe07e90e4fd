//! `ctxdex packet accept`

use std::io;

use ctxdex::delegate::format::RunFile;
use ctxdex::delegate::run::{self, AcceptRequest, CollectRequest};
use ctxdex::{Error, Result, View};

use super::optional_file;
use crate::cli::session::{Outcome, Session};

/// Take back an order's work, with its changes from git, and hold it to the order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex packet accept jitter
  ctxdex packet accept jitter-review-1 --reply 'VERDICT: PASS — the wait is uniform'
  ctxdex packet accept run/code.result.json --order run/code.order.json")]
pub struct Args {
    /// The order's ID or file; with --order, a work_result.json that the agent wrote
    #[arg(value_name = "ORDER")]
    work: String,
    /// What the agent replied, to add to its report; - reads it from standard input
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "order",
        allow_hyphen_values = true
    )]
    reply: Option<String>,
    /// The order that a written result answers
    #[arg(long, value_name = "FILE")]
    order: Option<String>,
    /// The run's folder [default: the order's, or .delegation]
    #[arg(long, value_name = "DIR")]
    run: Option<String>,
    /// Check what git shows as changed since this revision [default: where the work started]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session, view: View) -> Result<Outcome> {
        let is_success = if let Some(order) = &self.order {
            let request = AcceptRequest {
                result: RunFile::anywhere(view.root(), &self.work)?,
                order: RunFile::anywhere(view.root(), order)?,
                run: optional_file(view, self.run)?,
                base: self.base,
            };
            let report = run::accept(view, &request)?;
            session.print(&report)?;
            report.accepted
        } else {
            let reply = match self.reply.as_deref() {
                Some("-") => Some(
                    io::read_to_string(io::stdin())
                        .map_err(|cause| Error::io("standard input", cause))?,
                ),
                _ => self.reply,
            };
            let report = run::collect(
                view,
                &CollectRequest {
                    order: self.work,
                    run: self.run,
                    reply,
                    base: self.base,
                },
            )?;
            session.print(&report)?;
            report.is_success()
        };
        Ok(Outcome::finding_if(!is_success))
    }
}
