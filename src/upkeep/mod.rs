//! What a maintainer does to keep a project's context small and sound.

pub mod budget;
pub mod check;
pub mod groom;
pub mod init;
mod inventory;
pub mod mv;
mod relocation;
mod sites;
pub mod slim;
pub mod usage;

pub use self::relocation::StuckReference;
