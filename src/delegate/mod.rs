//! Hands work to other agents, and checks what comes back. Nothing here runs an agent or calls a
//! model.
//!
//! - [`format`] reads and writes the files that agents exchange.
//! - [`packet`] chooses what an agent should read.
//! - [`run`] assigns packets, judges the results, and holds them to gates.
//! - [`vote`] has several models judge one document.

pub mod format;
mod lock;
pub mod packet;
mod records;
pub mod run;
pub mod vote;
