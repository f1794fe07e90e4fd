//! `ctxdex budget`

use ctxdex::{BudgetRequest, BudgetStatus, Result, Tokenizer};

use super::agent::{self, Agents};
use super::session::{Outcome, Session};

/// Count what is loaded at session start, against the budget
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex budget
  ctxdex budget --agent claude --user
  ctxdex budget --agent all
  ctxdex budget --tokenizer claude")]
pub struct Args {
    /// Follow what this agent's host loads when started in the current folder
    #[arg(long, value_name = "NAME", value_parser = agent::one_or_all(), ignore_case = true)]
    agent: Option<Agents>,
    /// Count your own files too, such as ~/.claude/CLAUDE.md
    #[arg(long)]
    user: bool,
    /// o200k_base, cl100k_base or claude [default: from the config, or the agent's]
    #[arg(long, value_name = "NAME")]
    tokenizer: Option<Tokenizer>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        let folder = session.folder(snapshot.root());
        let mut request = BudgetRequest { tokenizer: self.tokenizer, agent: None, folder, user: self.user };
        match self.agent {
            None => {}
            Some(Agents::One(host)) => request.agent = Some(host),
            Some(Agents::All) => {
                let budgets = snapshot.budgets(&request)?;
                session.print(&budgets)?;
                return Ok(Outcome::finding_if(budgets.costliest().status == BudgetStatus::OverMax));
            }
        }
        let budget = snapshot.budget(&request)?;
        session.print(&budget)?;
        Ok(Outcome::finding_if(budget.status == BudgetStatus::OverMax))
    }
}
