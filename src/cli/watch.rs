//! `ctxdex watch`

use ctxdex::base::diagnostic::Diagnostic;
use ctxdex::find::semantic::{self, EmbedRequest};
use ctxdex::serve::pages::{self, Pages};
use ctxdex::upkeep::budget::{self, BudgetRequest, BudgetStatus};
use ctxdex::{Project, Result, Snapshot};

use super::session::{Outcome, Session, report, warn};

/// Keep the cache and the INDEX.md pages current as files change
#[derive(clap::Args)]
#[command(after_help = "\
Other ctxdex calls need no watcher, but are quicker with one.

Examples:
  ctxdex watch
  ctxdex watch --json    One JSON object a line")]
pub struct Args {}

/// What has been said already.
#[derive(Default)]
struct Told {
    status: Option<BudgetStatus>,
    problems: Vec<Diagnostic>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let project = session.project()?.watch();
        let mut told = Told::default();
        update(&project, &project.next_snapshot()?, session, &mut told)?;
        while project.root().path().exists() && !session.is_closed() {
            // A config that is being edited can be wrong for a while.
            let updated = project
                .next_snapshot()
                .and_then(|snapshot| update(&project, &snapshot, session, &mut told));
            updated.unwrap_or_else(|error| report(&error));
        }
        Ok(Outcome::Fine)
    }
}

fn update(
    project: &Project,
    snapshot: &Snapshot,
    session: &Session,
    told: &mut Told,
) -> Result<()> {
    let mut indexed = pages::run(snapshot.view(), Pages::Write)?;
    indexed.semantic = semantic::embed(project, snapshot.view(), &EmbedRequest::default())?;
    indexed
        .problems
        .iter()
        .filter(|problem| told.problems.binary_search(problem).is_err())
        .for_each(warn);
    told.problems.clone_from(&indexed.problems);
    if told.status.is_some() && snapshot.roots().is_empty() {
        indexed.notes.clear();
    }
    if told.status.is_none() || !indexed.changes.is_empty() || !indexed.written.is_empty() {
        session.print(&indexed)?;
    }
    let budget = budget::run(snapshot.view(), &BudgetRequest::default())?;
    if told.status.replace(budget.status) != Some(budget.status) {
        if session.json {
            session.print(&budget)?
        } else {
            session.print_text(&format!("{}\n", budget.verdict()))?
        };
    }
    Ok(())
}
