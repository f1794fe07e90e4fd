//! The default tools, which reply in the CLI's compact text.
//!
//! Every session pays for each word of their declarations, so a test holds them to a budget.

mod delegate;
mod find;
mod get;
mod upkeep;

use super::load::LoadContext;
use super::tool::declare;
use super::toolset::Toolset;

pub static NATIVE: Toolset = Toolset {
    name: "ctxdex",
    instructions: "This project's notes, decisions, work items and skills, always current. Start a task with \
        load_context. Find documents with search_entities or query_entities, which show each one's cost in \
        tokens; read a long one with get_entity at level 2, then by section. Replies stop at 8000 \
        characters unless you raise max_chars.",
    is_strict: true,
    tools: &[
        declare::<find::QueryEntities>(),
        declare::<find::SearchEntities>(),
        declare::<get::GetEntity>(),
        declare::<LoadContext>(),
        declare::<upkeep::ContextBudget>(),
        declare::<upkeep::GroomCandidates>(),
        declare::<delegate::BuildPacket>(),
    ],
};
