//! `ctxdex packet`

mod build;
mod order;

use ctxdex::delegate::format::RunFile;
use ctxdex::delegate::packet;
use ctxdex::delegate::run::{self, AcceptRequest, RosterRequest};
use ctxdex::{Result, Snapshot};

use super::session::{Outcome, Session, warn};

/// Prepare context for a sub-agent, and check what comes back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex packet build --role implementer --objective 'Add jitter' --output run/code.packet.json
  ctxdex packet show run/code.packet.json
  ctxdex packet order run/code.packet.json
  ctxdex packet accept run/code.result.json --order run/code.order.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Build(Box<build::Args>),
    /// Print a packet as its agent's prompt
    #[command(after_help = "\
Examples:
  ctxdex packet show run/code.packet.json
  ctxdex packet show run/code.packet.json --inline")]
    Show {
        /// The packet
        file: String,
        /// Print the referenced text, instead of a list of what to read
        #[arg(long)]
        inline: bool,
    },
    /// Validate a packet, and name each reference that has changed, moved or gone
    #[command(after_help = "\
Examples:
  ctxdex packet verify run/code.packet.json")]
    Verify {
        /// The packet
        file: String,
    },
    /// Write a minimal agent_roster.json
    #[command(after_help = "\
Examples:
  ctxdex packet roster --output run/agent_roster.json
  ctxdex packet roster --role implementer=worker-1 --role code_reviewer")]
    Roster {
        /// An agent, as ROLE or ROLE=AGENT_ID
        #[arg(
            long = "role",
            value_name = "ROLE",
            value_delimiter = ',',
            default_value = "planner,implementer,reviewer"
        )]
        agents: Vec<String>,
        /// Where to write it. Its folder becomes the run's
        #[arg(long, short, value_name = "FILE", default_value = "agent_roster.json")]
        output: String,
        /// The run's ID [default: its folder's name]
        #[arg(long, value_name = "ID")]
        coordination_id: Option<String>,
    },
    Order(Box<order::Args>),
    /// Check a work_result.json against its order
    #[command(after_help = "\
Examples:
  ctxdex packet accept run/code.result.json --order run/code.order.json
  ctxdex packet accept run/code.result.json --order run/code.order.json --base HEAD")]
    Accept {
        /// The result
        result: String,
        /// The order that it answers
        #[arg(long, value_name = "FILE")]
        order: String,
        /// The run's folder [default: the order's]
        #[arg(long, value_name = "DIR")]
        run: Option<String>,
        /// Also check what git shows as changed since this revision
        #[arg(long, value_name = "REV")]
        base: Option<String>,
    },
    /// Sum up a run: done, blocked, rejected and missing results
    #[command(after_help = "\
Examples:
  ctxdex packet status run")]
    Status {
        /// The run's folder
        #[arg(value_name = "DIR")]
        folder: String,
    },
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        let at = |typed: &str| RunFile::anywhere(snapshot.root(), typed);
        match self.command {
            Command::Build(args) => session.print(&args.run(&snapshot)?),
            Command::Order(args) => session.print(&args.run(&snapshot)?),
            Command::Show { file, inline } => {
                let prompt = packet::show_packet(snapshot.view(), &at(&file)?, inline)?;
                prompt.stale.iter().for_each(warn);
                session.print(&prompt).and(Ok(Outcome::finding_if(!prompt.stale.is_empty())))
            }
            Command::Verify { file } => {
                let verification = packet::verify_packet(snapshot.view(), &at(&file)?)?;
                session.print(&verification).and(Ok(Outcome::finding_if(!verification.is_sound())))
            }
            Command::Roster { agents, output, coordination_id } => {
                let request = RosterRequest { agents, run_id: coordination_id, output: at(&output)? };
                session.print(&run::write_roster(snapshot.view(), &request)?)
            }
            Command::Accept { result, order, run, base } => {
                let run = optional_file(&snapshot, run)?;
                let verdict = run::accept(
                    snapshot.view(),
                    &AcceptRequest { result: at(&result)?, order: at(&order)?, run, base },
                )?;
                session.print(&verdict).and(Ok(Outcome::finding_if(!verdict.accepted)))
            }
            Command::Status { folder } => {
                let status = run::run_status(snapshot.view(), &at(&folder)?)?;
                session.print(&status).and(Ok(Outcome::finding_if(status.needs_attention())))
            }
        }
    }
}

fn optional_file(snapshot: &Snapshot, typed: Option<String>) -> Result<Option<RunFile>> {
    typed.map(|typed| RunFile::anywhere(snapshot.root(), &typed)).transpose()
}
