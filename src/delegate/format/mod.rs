//! The files of a run: where they lie, what they hold, and what each must satisfy by itself.

mod file;
mod ids;
mod kind;
pub(crate) mod rules;
mod types;

pub use self::file::RunFile;
pub(super) use self::file::{Format, Parsed, not_written};
pub(super) use self::ids::{hash_label, hash_of, id_from, short_hash};
pub(crate) use self::kind::FileKind;
pub(super) use self::kind::is_run_file;
pub(super) use self::types::{
    Agent, Artifact, CreatedFrom, Order, OutputContract, Packet, PacketKind, ReviewContract,
    Roster, SCHEMA_VERSION, WorkResult,
};
pub use self::types::{Carrier, Isolation, Workspace};
