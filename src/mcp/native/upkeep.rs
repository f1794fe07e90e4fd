//! `context_budget` and `groom_candidates`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::render::{Render, Surface};
use ctxdex::upkeep::budget::{self, BudgetRequest};
use ctxdex::upkeep::groom::{self, GroomRequest};
use ctxdex::upkeep::slim;

use crate::mcp::arguments::arguments;
use crate::mcp::reply::Window;
use crate::mcp::tool::{Call, Reply, Tool};
use crate::mcp::values::List;

arguments! {
    ContextBudget {
        agent: Option<String> = "e.g. claude, codex, all",
        offset: Option<usize>,
        max_chars: Option<usize>,
    }
}

impl Tool for ContextBudget {
    const NAME: &str = "context_budget";
    const ABOUT: &str = "Tokens loaded at session start, against the budget.";

    fn run(self, call: Call) -> Result<Reply> {
        let mut request = BudgetRequest::default();
        let report = match self.agent.as_deref() {
            Some(name) if name.eq_ignore_ascii_case("all") => {
                budget::of_every_host(call.view, &request)?
            }
            name => {
                request.agent = name.map(str::parse).transpose()?;
                budget::run(call.view, &request)?
            }
        };
        let report = slim::advise(call.view, report);
        let window = Window::new(call, self.offset, self.max_chars);
        Ok(window.text(&report.on(Surface::Mcp).to_string(), "").into())
    }
}

arguments! {
    GroomCandidates {
        rule: List,
        limit: Option<usize> = "Per rule, default 5",
        now: Option<String>,
        full: bool,
        offset: Option<usize>,
        max_chars: Option<usize>,
    }
}

impl Tool for GroomCandidates {
    const NAME: &str = "groom_candidates";
    const ABOUT: &str = "What could be archived, shortened or removed.";

    fn run(self, call: Call) -> Result<Reply> {
        let request = GroomRequest {
            now: self.now.as_deref().map(parse_date).transpose()?,
            rules: self
                .rule
                .0
                .iter()
                .map(|rule| rule.parse())
                .collect::<Result<_>>()?,
            limit: self.limit.unwrap_or(GroomRequest::default().limit),
        };
        let report = groom::run(call.view, &request)?;
        let text = if self.full {
            report.to_markdown()
        } else {
            report.on(Surface::Mcp).to_string()
        };
        let window = Window::new(call, self.offset, self.max_chars);
        Ok(window.text(&text, "").into())
    }
}
