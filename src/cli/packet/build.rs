//! `ctxdex packet build`

use ctxdex::delegate::packet::{self, PacketReport, PacketRequest};
use ctxdex::{Result, Snapshot};

use super::optional_file;
use crate::cli::filter::FilterArgs;

/// Choose what a role needs for an objective, within a token cap
#[derive(clap::Args)]
#[command(
    mut_arg("private", |flag| flag.hide(true)),
    after_help = "\
Examples:
  ctxdex packet build --role planner --objective 'Add jitter to retries' --output run/plan.packet.json
  ctxdex packet build --role implementer --objective 'Add jitter to retries' --tokens 1500 \\
      --include AGENTS.md#Testing --allow src/ingest --criterion 'make test passes'"
)]
pub struct Args {
    /// Who it is for, such as planner, implementer or reviewer
    #[arg(long)]
    role: String,
    /// What they are to do
    #[arg(long, value_name = "TEXT")]
    objective: String,
    /// The most that the assignment and its references may cost [default: the role's]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
    /// Where to write the packet [default: print the assignment, and write nothing]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// A file or document that must be in it; add :10-40 or #Section for a part
    #[arg(long, value_name = "REF", num_args = 1..)]
    include: Vec<String>,
    /// The work that a review is about
    #[arg(long, value_name = "REF", num_args = 1..)]
    target: Vec<String>,
    /// The evidence for that work
    #[arg(long, value_name = "REF", num_args = 1.., requires = "target")]
    evidence: Vec<String>,
    /// Choose first what applies to this source file
    #[arg(long = "for", value_name = "PATH")]
    for_path: Option<String>,
    /// A path, folder or glob that the work may change [default: the role's]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    allow: Vec<String>,
    /// One that it may neither see nor change
    #[arg(long, value_name = "PATH", num_args = 1..)]
    forbid: Vec<String>,
    /// An acceptance criterion
    #[arg(long, value_name = "TEXT")]
    criterion: Vec<String>,
    /// Something that the work must keep to
    #[arg(long, value_name = "TEXT")]
    constraint: Vec<String>,
    /// Anything else to tell the agent
    #[arg(long, value_name = "TEXT")]
    instruction: Vec<String>,
    /// A roster that must have the role [default: the one in the run's folder]
    #[arg(long, value_name = "FILE")]
    roster: Option<String>,
    /// The packet's ID [default: generated]
    #[arg(long)]
    id: Option<String>,
    /// The run's ID [default: the roster's, or the name of the run's folder]
    #[arg(long, value_name = "ID")]
    coordination_id: Option<String>,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, snapshot: &Snapshot) -> Result<PacketReport> {
        packet::build_packet(
            self.filter.view(snapshot),
            &PacketRequest {
                role: self.role,
                objective: self.objective,
                tokens: self.tokens,
                output: optional_file(snapshot, self.output)?,
                include: self.include,
                targets: self.target,
                evidence: self.evidence,
                for_path: self.for_path,
                filter: self.filter.into(),
                allowed_paths: self.allow,
                forbidden_paths: self.forbid,
                criteria: self.criterion,
                constraints: self.constraint,
                instructions: self.instruction,
                roster: optional_file(snapshot, self.roster)?,
                id: self.id,
                run_id: self.coordination_id,
            },
        )
    }
}
