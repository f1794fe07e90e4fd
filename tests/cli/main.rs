//! Tests of the real binary on real files. One test program keeps the build quick.

mod mcp_client;
mod support;

mod budget_diff;
mod budget_page;
mod check;
mod check_rot;
mod check_sites;
mod claude_estimate;
mod config;
mod conventions;
mod crowd;
mod documents;
mod freshness;
mod get;
mod groom;
mod groom_archive;
mod handoff;
mod hosts;
mod ignores;
mod init;
mod layers;
mod links;
mod load;
mod map;
mod mcp;
mod mv;
mod packet;
mod pages;
mod processkit;
mod ranking;
mod reference;
mod released;
mod scope;
mod search;
mod secrets;
#[cfg(feature = "semantic")]
mod semantic;
#[cfg(not(feature = "semantic"))]
mod semantic_absent;
mod slim;
mod snapshots;
mod start;
mod suggest;
mod tokens;
mod watch;
mod writing;
