//! Indexes a project's documents, holds what is always loaded to a token budget, and hands an
//! agent just what its task needs.
//!
//! A [`Project`] gives [`Snapshot`]s that reflect the files as they are.
//!
//! ```
//! use ctxdex::{Project, Search};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("kiln.md"), "# Firing\n\nLet the kiln cool overnight.\n")?;
//!
//! let snapshot = Project::open(folder.path())?.snapshot()?;
//! let found = snapshot.search(&Search::new("how long should kilns cool?"))?;
//! assert_eq!(found.hits[0].item.title, "Firing");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A snapshot is read through a [`View`], which hides what is private or archived unless it is
//! told otherwise. Each feature is a function in its own module that takes a view and a request,
//! and returns a report. A report prints as compact text and serialises as the CLI's JSON.
//!
//! ```
//! use ctxdex::Project;
//! use ctxdex::serve::load::{self, LoadRequest};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("kiln.md"), "# Firing\n\nLet the kiln cool overnight.\n")?;
//!
//! let snapshot = Project::open(folder.path())?.snapshot()?;
//! let report = load::run(snapshot.view(), &LoadRequest::new("cool the kiln"))?;
//! assert!(report.parts[0].text.contains("overnight"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

// The layers, lowest first. Each one uses only those before it.
pub mod base;

pub mod document;

pub mod index;

pub mod find;

pub mod hosts;

pub mod edit;

pub mod serve;

pub mod delegate;

pub mod upkeep;

pub mod processkit;

pub mod render;

pub use self::base::error::{Error, ErrorKind, Result};
pub use self::find::search::SearchRequest as Search;
pub use self::index::{Project, Snapshot, View};

impl Snapshot {
    /// Short for [`find::search::run`] on this snapshot's default view.
    pub fn search(&self, request: &Search) -> Result<find::search::SearchReport> {
        find::search::run(self.view(), request)
    }
}
