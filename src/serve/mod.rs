//! Hands an agent the text that it needs. Nothing here changes a project's files.

pub mod get;
pub mod load;
pub mod pages;
pub mod session;
pub mod start;
pub mod suggest;
