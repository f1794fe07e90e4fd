//! `ctxdex packet order`

use ctxdex::delegate::format::{Carrier, Isolation, RunFile, Workspace};
use ctxdex::delegate::run::{self, OrderReport, OrderRequest};
use ctxdex::{Result, View};

use super::optional_file;

/// Write a work_order.json that assigns a packet
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex packet order run/plan.packet.json --produces run/plan.md
  ctxdex packet order run/code.packet.json --carrier main_session")]
pub struct Args {
    /// The packet
    packet: String,
    /// Where to write the order [default: beside the packet]
    #[arg(long, short, value_name = "FILE")]
    output: Option<String>,
    /// The type of the file that it produces [default: the role's]
    #[arg(long, value_name = "TYPE")]
    artifact_type: Option<String>,
    /// The roster [default: the one in the run's folder]
    #[arg(long, value_name = "FILE")]
    roster: Option<String>,
    /// none, role_contract_only or fresh_context [default: the most that the carrier can have]
    #[arg(long)]
    isolation: Option<Isolation>,
    /// shared_readonly, shared_writer or isolated_worktree [default: what the allowed paths call for]
    #[arg(long)]
    workspace: Option<Workspace>,
    /// Who merges the changes [default: main_agent]
    #[arg(long, value_name = "ID")]
    merge_owner: Option<String>,
    /// The order's ID [default: from the packet's]
    #[arg(long)]
    id: Option<String>,
    /// The stage's ID [default: the role]
    #[arg(long, value_name = "ID", conflicts_with = "rival_of")]
    stage: Option<String>,
    #[command(flatten)]
    terms: TermsArgs,
}

// Who does an order's work, where, and when.
#[derive(clap::Args)]
pub struct TermsArgs {
    /// The file that the work must produce [default: one beside the packet]
    #[arg(long, value_name = "PATH")]
    produces: Option<String>,
    /// Who gets the order [default: an agent of the roster that has the role]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// main_session, subagent, separate_session, human or external
    #[arg(long, default_value = "subagent")]
    carrier: Carrier,
    /// The git worktree to work in [default: one that is named after the order]
    #[arg(long, value_name = "PATH")]
    worktree: Option<String>,
    /// An order that comes first
    #[arg(long, value_name = "ID")]
    depends_on: Vec<String>,
    /// Something that the agent must not do
    #[arg(long, value_name = "TEXT")]
    forbid_action: Vec<String>,
    /// An order with the same objective, whose result competes with this one's
    #[arg(long, value_name = "ID")]
    rival_of: Option<String>,
}

impl Args {
    pub fn run(self, view: View) -> Result<OrderReport> {
        let request = OrderRequest {
            output: optional_file(view, self.output)?,
            id: self.id,
            stage: self.stage,
            roster: optional_file(view, self.roster)?,
            isolation: self.isolation,
            workspace: self.workspace,
            merge_owner: self.merge_owner,
            artifact_type: self.artifact_type,
            ..self.terms.into()
        };
        run::write_order(
            view,
            &RunFile::anywhere(view.root(), &self.packet)?,
            &request,
        )
    }
}

impl From<TermsArgs> for OrderRequest {
    fn from(args: TermsArgs) -> Self {
        Self {
            produces: args.produces,
            agent: args.agent,
            carrier: args.carrier,
            worktree: args.worktree,
            dependencies: args.depends_on,
            forbidden_actions: args.forbid_action,
            rival_of: args.rival_of,
            ..Self::default()
        }
    }
}
