//! Finding documents: by metadata, by name, by their words and meaning, and by their links.

pub mod filter;
mod flags;
pub(crate) mod graph;
pub(crate) mod handover;
pub mod list;
pub mod names;
pub mod note;
pub(crate) mod passages;
pub mod place;
pub mod rank;
pub mod search;
#[cfg_attr(not(feature = "semantic"), path = "semantic/absent.rs")]
pub mod semantic;
mod snippet;
mod spelling;
pub(crate) mod syntax;
