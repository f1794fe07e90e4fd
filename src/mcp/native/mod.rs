//! The default tools, which reply in the CLI's compact text.
//!
//! Every session pays for each word of their declarations, so a test holds them to a budget.
//! Those that agents use most come first.

mod delegate;
mod find;
mod get;
mod upkeep;

use super::load::LoadContext;
use super::tool::declare;
use super::toolset::Toolset;

pub static NATIVE: Toolset = Toolset {
    name: "ctxdex",
    instructions: "Start each task with load_context, before you open the project's documents.",
    is_strict: true,
    tools: &[
        declare::<LoadContext>(),
        declare::<find::SearchEntities>(),
        declare::<get::GetEntity>(),
        declare::<find::QueryEntities>(),
        declare::<upkeep::ContextBudget>(),
        declare::<upkeep::GroomCandidates>(),
        declare::<delegate::BuildPacket>(),
        declare::<delegate::AcceptWork>(),
    ],
};
