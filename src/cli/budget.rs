//! `ctxdex budget`

use ctxdex::{BudgetRequest, BudgetStatus, Result, Tokenizer};

use super::session::{Outcome, Session};

/// Count what is loaded at session start, against the budget
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex budget
  ctxdex budget --tokenizer claude")]
pub struct Args {
    /// o200k_base, cl100k_base or claude [default: from the config]
    #[arg(long, value_name = "NAME")]
    tokenizer: Option<Tokenizer>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let budget = session.snapshot()?.budget(&BudgetRequest { tokenizer: self.tokenizer })?;
        session.print(&budget)?;
        Ok(Outcome::finding_if(budget.status == BudgetStatus::OverMax))
    }
}
