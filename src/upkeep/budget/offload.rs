//! The moves that bring a session's start back under its target, as the budget shows them.

use serde::Serialize;

use crate::hosts::Host;

/// What to load on demand instead, so that the total meets the target.
#[derive(Clone, Debug, Serialize)]
pub struct OffloadPlan {
    /// The largest gain first.
    pub moves: Vec<Offload>,
    /// `false` if even all that can be moved is not enough.
    pub reaches_target: bool,
    #[serde(skip)]
    pub(crate) target: usize,
    #[serde(skip)]
    pub(crate) estimated: bool,
    /// The one host that the plan is for, if it is not for all in use.
    #[serde(skip)]
    pub(crate) agent: Option<Host>,
}

/// A file, or a part of one, to be loaded on demand.
#[derive(Clone, Debug, Serialize)]
pub struct Offload {
    /// The file.
    pub path: String,
    /// Where the section starts; none for the whole file.
    pub line: Option<usize>,
    /// The section's heading.
    pub heading: Option<String>,
    /// What the move frees.
    pub tokens: usize,
    /// The total after this move and those before it.
    pub total: usize,
}
