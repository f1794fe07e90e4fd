//! `ctxdex packet build`

use ctxdex::delegate::packet::{PacketReport, PacketRequest};
use ctxdex::delegate::run;
use ctxdex::{Result, Snapshot, View};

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
    /// Where to write the packet [default: print the assignment, and write nothing]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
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
    content: ContentArgs,
}

// What goes into a packet.
#[derive(clap::Args)]
pub struct ContentArgs {
    /// The most that the assignment and its references may cost [default: the role's]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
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
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, snapshot: &Snapshot) -> Result<PacketReport> {
        let view = self.content.view(snapshot);
        let request = PacketRequest {
            role: self.role,
            objective: self.objective,
            output: optional_file(view, self.output)?,
            roster: optional_file(view, self.roster)?,
            id: self.id,
            run_id: self.coordination_id,
            ..self.content.into()
        };
        run::build_packet(view, &request)
    }
}

impl ContentArgs {
    pub fn view<'a>(&self, snapshot: &'a Snapshot) -> View<'a> {
        self.filter.view(snapshot)
    }
}

impl From<ContentArgs> for PacketRequest {
    fn from(args: ContentArgs) -> Self {
        Self {
            tokens: args.tokens,
            include: args.include,
            targets: args.target,
            evidence: args.evidence,
            for_path: args.for_path,
            filter: args.filter.into(),
            allowed_paths: args.allow,
            forbidden_paths: args.forbid,
            criteria: args.criterion,
            constraints: args.constraint,
            instructions: args.instruction,
            ..Self::default()
        }
    }
}
