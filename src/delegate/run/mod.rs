//! Runs: the orders that assign packets, and the results that come back.

mod accept;
mod changes;
mod folder;
mod order;
mod roster;
mod status;

pub use self::accept::{AcceptNote, AcceptReport, AcceptRequest, accept};
pub use self::order::{OrderReport, OrderRequest, write_order};
pub use self::roster::{RosterReport, RosterRequest, write_roster};
pub use self::status::{OrderState, OrderStatus, Reason, RunStatus, run_status};
