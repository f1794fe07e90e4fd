//! Tests of the real binary on real files. One test program keeps the build quick.

mod mcp_client;
mod support;

mod mcp;
mod tokens;
