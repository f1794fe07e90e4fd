//! Packets: the few references that one role needs for one objective, within a token cap.

mod build;
mod excerpt;
mod prompt;
mod reference;
mod roles;
mod select;
mod show;
mod verify;

pub use self::build::{PacketNote, PacketReport, PacketRequest, build_packet};
pub use self::reference::{LineSpan, Reference};
pub(super) use self::roles::RoleDefaults;
pub use self::show::{Prompt, show_packet};
pub use self::verify::{Drift, StaleReference, Verification, VerifyNote, verify_packet};
pub(crate) use super::format::rules;
