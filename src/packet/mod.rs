//! Context for sub-agents: packets that fit a budget, the orders that assign them, and the results
//! that come back. ctxdex prepares and checks these files; it runs no agents.

mod accept;
mod build;
mod changes;
mod file;
mod formats;
mod order;
mod reference;
mod roles;
mod roster;
pub(crate) mod rules;
mod run;
mod select;
mod show;
mod status;
mod verify;

pub use self::accept::{AcceptRequest, Acceptance};
pub use self::build::{BuiltPacket, PacketRequest};
pub use self::file::RunFile;
pub use self::formats::{Carrier, Isolation, Workspace};
pub use self::order::{IssuedOrder, OrderRequest};
pub use self::reference::{LineSpan, Reference};
pub use self::roster::{RosterRequest, WrittenRoster};
pub use self::show::Prompt;
pub use self::status::{OrderState, OrderStatus, RunStatus};
pub use self::verify::{Drift, StaleReference, Verification};
