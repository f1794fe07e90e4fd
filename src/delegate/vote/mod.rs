//! Votes: several models judge one document, in passes that each have one angle.
//!
//! Every voter judges every pass from the same brief, so a disagreement is between models and not
//! between roles. Each ballot is a file of its own, so voters never write to the same one.

mod ballot;
mod cast;
mod decide;
mod open;
mod poll;
mod record;

pub use self::ballot::{Ballot, Verdict};
pub use self::cast::{CastReport, CastRequest, cast};
pub use self::decide::{DecideReport, Decision, PassResult, decide};
pub use self::open::{Brief, OpenReport, OpenRequest, Pass, open};
