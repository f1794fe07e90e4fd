//! Finding documents: by metadata, by name, and by their words.

pub(crate) mod filter;
mod handover;
pub(crate) mod list;
pub(crate) mod names;
pub(crate) mod rank;
mod search;
pub(crate) mod snippet;
mod spelling;
pub(crate) mod syntax;

pub use self::filter::Filter;
pub use self::list::{Item, Listing};
pub use self::rank::Reason;
pub use self::search::{Hit, Hits, Search};
