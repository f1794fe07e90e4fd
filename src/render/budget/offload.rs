//! The moves that bring a session back within its target.

use std::fmt;

use crate::base::text::{counted, figure, thousands};
use crate::render::rest_in_json;
use crate::upkeep::budget::{Offload, OffloadPlan};

const LISTED_MOVES: usize = 10;

impl OffloadPlan {
    /// What the moves achieve, in one sentence with no full stop.
    pub fn headline(&self) -> String {
        let (moves, target) = (counted(self.moves.len(), "move"), thousands(self.target));
        let command = self.agent.map_or("ctxdex slim".into(), |host| {
            format!("ctxdex slim --agent {}", host.name())
        });
        if self.reaches_target {
            format!("`{command}` gets back within the target of {target} in {moves}")
        } else if self.moves.is_empty() {
            format!("Nothing can be moved to meet the target of {target}, and `{command}` says why")
        } else {
            format!("`{command}` makes {moves}, which does not meet the target of {target}")
        }
    }
}

impl fmt::Display for Offload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.heading) {
            (Some(line), Some(heading)) => write!(f, "{}:{line}  {heading}", self.path),
            _ => write!(f, "{}  (the whole file)", self.path),
        }
    }
}

impl fmt::Display for OffloadPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.moves.is_empty() {
            return writeln!(f, "{}.", self.headline());
        }
        writeln!(f, "{}:\n{:>8}  {:>8}", self.headline(), "frees", "total")?;
        for offload in self.moves.iter().take(LISTED_MOVES) {
            let [freed, total] =
                [offload.tokens, offload.total].map(|tokens| figure(tokens, self.estimated));
            writeln!(f, "{freed:>8}  {total:>8}  {offload}")?;
        }
        rest_in_json(self.moves.len(), LISTED_MOVES)
            .map_or(Ok(()), |rest| writeln!(f, "{:20}{rest}", ""))
    }
}
