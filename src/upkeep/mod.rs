//! What a maintainer does to keep a project's context small and sound.

pub mod budget;
pub mod check;
pub mod groom;
pub mod init;
pub mod mv;
mod relocation;

pub use self::relocation::StuckReference;
