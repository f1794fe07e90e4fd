//! Whole outputs of every command and MCP tool, as transcripts in `recorded/`.
//!
//! After a change of wording, `INSTA_UPDATE=always cargo test --test cli snapshots` records them
//! again, and `git diff` shows what users will see differently.

mod projects;
mod transcript;

mod budget;
mod check;
mod errors;
mod find;
mod get;
mod groom;
mod init;
mod load;
mod mcp;
mod packet;
mod pages;
mod processkit;
mod start;
mod suggest;
