//! What every other layer stands on: paths, settings, errors, and the cost of text in tokens.

pub(crate) mod built_in;
pub mod config;
pub mod date;
pub mod diagnostic;
pub(crate) mod diff;
pub mod error;
pub(crate) mod git;
pub(crate) mod limits;
pub mod next_step;
pub mod paths;
pub mod root;
pub(crate) mod text;
pub mod tokens;

pub use self::text::printable;
