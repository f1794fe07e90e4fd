//! Hands work to other agents, and checks what comes back. Nothing here runs an agent or calls a
//! model.
//!
//! - [`format`] reads and writes the files that agents exchange.
//! - [`packet`] chooses what an agent should read.
//! - [`run`] assigns packets, and judges the results.

pub mod format;
pub mod packet;
pub mod run;
