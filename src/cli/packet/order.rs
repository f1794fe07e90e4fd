//! `ctxdex packet order`

use ctxdex::delegate::format::{Carrier, Isolation, RunFile, Workspace};
use ctxdex::delegate::run::{self, OrderReport, OrderRequest};
use ctxdex::{Result, Snapshot};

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
    /// The file that the work must produce [default: one beside the packet]
    #[arg(long, value_name = "PATH")]
    produces: Option<String>,
    /// The type of that file [default: the role's]
    #[arg(long, value_name = "TYPE")]
    artifact_type: Option<String>,
    /// Who gets the order [default: the roster's first agent for the role]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// The roster [default: the one in the run's folder]
    #[arg(long, value_name = "FILE")]
    roster: Option<String>,
    /// main_session, subagent, separate_session, human or external
    #[arg(long, default_value = "subagent")]
    carrier: Carrier,
    /// none, role_contract_only or fresh_context [default: the most that the carrier can have]
    #[arg(long)]
    isolation: Option<Isolation>,
    /// shared_readonly, shared_writer or isolated_worktree [default: what the allowed paths call for]
    #[arg(long)]
    workspace: Option<Workspace>,
    /// The git worktree to work in [default: .worktrees/ and the order's ID]
    #[arg(long, value_name = "PATH")]
    worktree: Option<String>,
    /// Who merges the changes [default: main_agent]
    #[arg(long, value_name = "ID")]
    merge_owner: Option<String>,
    /// An order that comes first
    #[arg(long, value_name = "ID")]
    depends_on: Vec<String>,
    /// Something that the agent must not do
    #[arg(long, value_name = "TEXT")]
    forbid_action: Vec<String>,
    /// The order's ID [default: from the packet's]
    #[arg(long)]
    id: Option<String>,
    /// The stage's ID [default: the role]
    #[arg(long, value_name = "ID")]
    stage: Option<String>,
}

impl Args {
    pub fn run(self, snapshot: &Snapshot) -> Result<OrderReport> {
        let request = OrderRequest {
            output: optional_file(snapshot, self.output)?,
            id: self.id,
            stage: self.stage,
            roster: optional_file(snapshot, self.roster)?,
            agent: self.agent,
            carrier: self.carrier,
            isolation: self.isolation,
            workspace: self.workspace,
            worktree: self.worktree,
            merge_owner: self.merge_owner,
            produces: self.produces,
            artifact_type: self.artifact_type,
            dependencies: self.depends_on,
            forbidden_actions: self.forbid_action,
        };
        run::write_order(snapshot.view(), &RunFile::anywhere(snapshot.root(), &self.packet)?, &request)
    }
}
