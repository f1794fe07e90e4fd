//! Hands work to other agents, and checks what comes back.

pub mod packet;
