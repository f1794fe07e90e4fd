//! Runs: the orders that assign packets, the results that come back, and the gates between them.
//!
//! [`assign()`] and [`collect()`] are the whole cycle. [`build_packet`], [`write_roster`],
//! [`write_order`] and [`accept()`] are its single steps, for agents that write their own results.

mod accept;
mod assign;
mod build;
mod changes;
mod checkout;
mod collect;
mod folder;
mod gates;
mod handout;
mod journal;
mod next;
mod order;
mod outputs;
mod overlap;
mod rivals;
mod roster;
mod standing;
mod status;

pub use self::accept::{AcceptNote, AcceptReport, AcceptRequest, accept};
pub use self::assign::{AssignRequest, assign};
pub use self::build::build_packet;
pub use self::collect::{CollectReport, CollectRequest, collect};
pub use self::folder::DEFAULT_RUN;
pub use self::gates::{Check, Gate};
pub use self::handout::{AssignNote, AssignReport, Deliverable, Handout, Worktree};
pub use self::next::{Next, OrderName};
pub use self::order::{CancelReport, OrderReport, OrderRequest, cancel, write_order};
pub use self::rivals::{PickReport, PickRequest, pick};
pub use self::roster::{RosterReport, RosterRequest, write_roster};
pub use self::standing::{OrderState, Reason};
pub use self::status::{OrderStatus, RunStatus, run_status};
