//! Indexes a project's context tree, holds what is always loaded to a token budget, and hands an
//! agent just what its task needs.
//!
//! A [`Project`] gives [`Snapshot`]s that reflect the files as they are. Nearly every feature is a
//! method of the snapshot. Each result prints as compact text and serialises as the CLI's JSON.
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

#![warn(missing_docs)]

mod breach;
mod budget;
mod catalog;
mod check;
mod config;
mod date;
mod document;
mod error;
mod get;
mod git;
mod graph;
mod groom;
mod handoff;
mod hosts;
mod init;
mod limits;
mod load;
mod packet;
mod paths;
mod privacy;
pub mod processkit;
mod project;
mod query;
mod root;
mod scan;
#[cfg_attr(not(feature = "semantic"), path = "semantic/absent.rs")]
mod semantic;
mod snapshot;
mod start;
mod store;
mod text;
mod tokens;
mod watch;
mod words;

pub use breach::Breach;
pub use budget::{
    Budget, BudgetDiff, BudgetPage, BudgetRequest, BudgetStatus, Budgets, Comparison, CostChange, CostDiff,
    CostlySection, LoadedFile, Offload, Tally, WayBack,
};
#[cfg(fuzzing)]
#[doc(hidden)]
pub use catalog::splice::splice;
pub use catalog::{Indexed, Pages, StalePage};
pub use check::{CheckRequest, Checked, Finding, Severity};
pub use config::{BudgetConfig, Config, IndexConfig};
pub use date::parse_date;
pub use document::{
    Document, Frontmatter, Link, Metadata, Node, Outline, Relation, Role, Section, Status, Value,
};
pub use error::{Error, ErrorKind, Flaw, Problem, Result};
pub use get::{Fetched, Get, Got};
pub use groom::{
    ArchiveRequest, Candidate, Chosen, GroomAction, GroomRequest, GroomRule, Grooming, Held, Move, Moves,
    RestoreRequest, Skipped, Undecided,
};
pub use handoff::Form;
pub use hosts::{Concern, Cut, Host, Import, ImportSyntax, Notice, Unit, find_imports};
pub use init::{Edit, EditAction, InitRequest, Setup};
pub use load::{Load, Loaded, Omitted, Part};
pub use packet::{
    AcceptRequest, Acceptance, BuiltPacket, Carrier, Drift, Isolation, IssuedOrder, LineSpan, OrderRequest,
    OrderState, OrderStatus, PacketRequest, Prompt, Reference, RosterRequest, RunFile, RunStatus,
    StaleReference, Verification, Workspace, WrittenRoster,
};
pub use project::{Progress, Project};
pub use query::{Filter, Hit, Hits, Item, Listing, Reason, Search};
pub use root::Root;
pub use semantic::{Coverage, Embed};
pub use snapshot::Snapshot;
pub use start::{HookCall, Opening, OpeningFile, StartRequest, TaskState};
pub use store::Entry;
pub use store::refresh::Changes;
pub use text::printable;
pub use tokens::Tokenizer;
