//! Tests of the real binary on real files. One test program keeps the build quick.

mod mcp_client;
mod support;

mod claude_estimate;
mod hosts;
mod mcp;
mod packet;
mod processkit;
#[cfg(feature = "semantic")]
mod semantic;
#[cfg(not(feature = "semantic"))]
mod semantic_absent;
mod tokens;
