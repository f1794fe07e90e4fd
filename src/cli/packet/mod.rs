//! `ctxdex packet`

mod accept;
mod assign;
mod build;
mod order;
mod pick;

use ctxdex::delegate::format::RunFile;
use ctxdex::delegate::packet;
use ctxdex::delegate::run::{self, DEFAULT_RUN, RosterRequest};
use ctxdex::{Result, View};

use super::session::{Outcome, Session, warn};

/// Hand work to a sub-agent, and check what comes back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex packet assign --id jitter --objective 'Add jitter to retries' --allow src/ingest
  ctxdex packet accept jitter
  ctxdex packet assign --review jitter
  ctxdex packet status")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Assign(Box<assign::Args>),
    Accept(accept::Args),
    /// Say where each order of a run stands, and which gate stops it
    #[command(after_help = "\
Examples:
  ctxdex packet status
  ctxdex packet status run")]
    Status {
        /// The run's folder
        #[arg(value_name = "DIR", default_value = DEFAULT_RUN)]
        folder: String,
    },
    Pick(pick::Args),
    /// Call off an order, so that it holds up no other
    #[command(after_help = "\
Examples:
  ctxdex packet cancel jitter")]
    Cancel {
        /// The order's ID or file
        order: String,
        /// The run's folder [default: the order's, or .delegation]
        #[arg(long, value_name = "DIR")]
        run: Option<String>,
    },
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
}

impl Args {
    /// Whether the command may print the text of documents.
    pub fn prints_documents(&self) -> bool {
        matches!(self.command, Command::Show { .. } | Command::Assign(_))
    }

    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        let view = snapshot.view();
        let file_at = |typed: &str| RunFile::anywhere(view.root(), typed);
        match self.command {
            Command::Assign(args) => args.run(session, &snapshot),
            Command::Accept(args) => args.run(session, view),
            Command::Status { folder } => {
                let status = run::run_status(view, &file_at(&folder)?)?;
                session.print(&status)?;
                Ok(Outcome::finding_if(status.needs_attention()))
            }
            Command::Pick(args) => session.print(&run::pick(view, &args.into())?),
            Command::Cancel { order, run } => {
                session.print(&run::cancel(view, &order, run.as_deref())?)
            }
            Command::Build(args) => session.print(&args.run(&snapshot)?),
            Command::Show { file, inline } => {
                let prompt = packet::show_packet(view, &file_at(&file)?, inline)?;
                prompt.stale.iter().for_each(warn);
                session.print(&prompt)?;
                Ok(Outcome::finding_if(!prompt.stale.is_empty()))
            }
            Command::Verify { file } => {
                let verification = packet::verify_packet(view, &file_at(&file)?)?;
                session.print(&verification)?;
                Ok(Outcome::finding_if(!verification.is_sound()))
            }
            Command::Roster {
                agents,
                output,
                coordination_id,
            } => {
                let request = RosterRequest {
                    agents,
                    run_id: coordination_id,
                    output: file_at(&output)?,
                };
                session.print(&run::write_roster(view, &request)?)
            }
            Command::Order(args) => session.print(&args.run(view)?),
        }
    }
}

fn optional_file(view: View, typed: Option<String>) -> Result<Option<RunFile>> {
    typed
        .map(|typed| RunFile::anywhere(view.root(), &typed))
        .transpose()
}
