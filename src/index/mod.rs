//! The index of a project's documents, and the ways to read it.

mod project;
pub(crate) mod scan;
mod snapshot;
pub(crate) mod store;
mod view;
mod watch;

pub use self::project::{Progress, Project};
pub use self::snapshot::Snapshot;
pub use self::store::Entry;
pub use self::store::refresh::Changes;
pub use self::view::{Hidden, View};
pub(crate) use self::watch::rules_its_folder;
