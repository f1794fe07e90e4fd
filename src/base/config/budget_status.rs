//! How a cost stands against the configured limits.

use serde::Serialize;

use super::BudgetConfig;

/// Where a total lies against the two limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetStatus {
    /// At or under the target.
    Ok,
    /// Over the target, but not the maximum.
    OverTarget,
    /// Over the maximum.
    OverMax,
}

impl BudgetStatus {
    pub(crate) fn of(total: usize, limits: &BudgetConfig) -> Self {
        Self::between(total, limits.target_tokens, limits.max_tokens)
    }

    pub(crate) fn between(total: usize, target: usize, max: usize) -> Self {
        match total {
            _ if total > max => Self::OverMax,
            _ if total > target => Self::OverTarget,
            _ => Self::Ok,
        }
    }
}
