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

pub use self::accept::{AcceptReport, AcceptRequest, accept};
pub use self::build::{PacketReport, PacketRequest, build_packet};
pub use self::file::RunFile;
pub use self::formats::{Carrier, Isolation, Workspace};
pub use self::order::{OrderReport, OrderRequest, write_order};
pub use self::reference::{LineSpan, Reference};
pub use self::roster::{RosterReport, RosterRequest, write_roster};
pub use self::show::{Prompt, show_packet};
pub use self::status::{OrderState, OrderStatus, RunStatus, run_status};
pub use self::verify::{Drift, StaleReference, Verification, verify_packet};
