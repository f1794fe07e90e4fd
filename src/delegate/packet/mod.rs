//! Packets: the few references that one role needs for one objective, within a token cap.

mod build;
mod excerpt;
mod prompt;
mod reference;
mod roles;
mod select;
mod show;
mod verify;

pub(super) use self::build::Draft;
pub use self::build::{PacketNote, PacketReport, PacketRequest};
pub(super) use self::excerpt::Reader;
pub(super) use self::reference::SideFile;
pub use self::reference::{LineSpan, Reference};
pub(super) use self::roles::RoleDefaults;
pub(super) use self::show::show_with;
pub use self::show::{Prompt, show_packet};
pub use self::verify::{Drift, StaleReference, Verification, VerifyNote, verify_packet};
