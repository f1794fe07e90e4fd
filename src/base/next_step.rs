//! What to try after an error. `render` words each step for the CLI or for MCP.

/// The next thing to try.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NextStep {
    /// Advice that names no command, and so reads the same everywhere.
    Advice(String),
    /// Say which folder is the project.
    NameProject,

    /// Bring the index pages up to date.
    WritePages,

    /// Search for these words instead.
    Search(String),

    /// Try the model's download again, or do without it.
    RetryDownload,
    /// Use a model from outside the project.
    NameOutsideModel,
    /// Go back to the standard model.
    UseStandardModel,
    /// Build ctxdex with search by meaning.
    BuildWithSemantic,

    /// Compare budgets only inside a git repository.
    DiffInRepository,

    /// Write to another file.
    ChooseAnotherOutput,
    /// Deal with the roster that is there, or write to another file.
    ReplaceRoster,
    /// Give a packet more room, or less to hold.
    MakePacketFit,
    /// Write a run's first order.
    WriteOrder,
    /// Call off the order in this file, or write elsewhere.
    CancelOrder(String),
    /// Accept the work of the order in this file.
    AcceptOrder(String),
    /// Keep a new order from running into the one with this ID.
    SeparateOrders(String),
    /// Open a vote on this file.
    OpenVote(String),
    /// Get new briefs for the vote on this file.
    ReopenVote(String),
}

impl From<String> for NextStep {
    fn from(advice: String) -> Self {
        Self::Advice(advice)
    }
}

impl From<&str> for NextStep {
    fn from(advice: &str) -> Self {
        Self::Advice(advice.into())
    }
}
