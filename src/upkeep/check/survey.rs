//! What the rules about links and paths share. The costly parts are found when first needed.

use std::sync::OnceLock;

use super::Scope;
use super::rules::DATA;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::git::Absent;
use crate::base::paths;
use crate::document::conventions::Change;
use crate::document::{Document, FileRole, Status};
use crate::find::graph::{self, Graph};
use crate::index::{Entry, View};
use crate::upkeep::inventory::{Guess, Inventory};
use crate::upkeep::sites::{self, Sites};

pub struct Survey<'a> {
    pub view: View<'a>,
    pub scope: &'a Scope,
    pub graph: Graph<'a>,
    /// The files whose text some session starts with.
    pub loaded: Vec<String>,
    /// The documents that are checked although they are not indexed.
    pub unindexed: Vec<Document>,
    site_roots: Vec<String>,
    sites: OnceLock<Sites<'a>>,
    absent: OnceLock<Absent>,
}

impl<'a> Survey<'a> {
    pub fn new(view: View<'a>, scope: &'a Scope) -> Result<Self> {
        Ok(Self {
            view,
            scope,
            graph: graph::graph(view),
            loaded: Vec::new(),
            unindexed: Vec::new(),
            site_roots: sites::configured_roots(view.root(), view.config())?,
            sites: OnceLock::new(),
            absent: OnceLock::new(),
        })
    }

    /// Adds the files that sessions start with. Those and the named files are read if need be.
    pub fn with_loaded(self, loaded: &[String]) -> Self {
        let view = self.view;
        let real = |paths: &[String]| -> Vec<String> {
            paths
                .iter()
                .filter_map(|path| Some(view.root().real(path).ok()?.into()))
                .collect()
        };
        let loaded = real(loaded);
        let mut wanted = [loaded.clone(), real(&self.scope.0)].concat();
        wanted.sort();
        wanted.dedup();
        wanted.retain(|path| paths::is_markdown(path) && !view.is_indexed(path));
        let documents = wanted
            .iter()
            .filter_map(|path| view.parse_file(path, view.tokenizer()).ok());
        Self {
            unindexed: documents.filter(|document| !document.private).collect(),
            loaded,
            ..self
        }
    }

    /// The indexed documents in scope that somebody keeps true.
    pub fn maintained(&self) -> impl Iterator<Item = Entry<'a>> {
        self.graph
            .entries()
            .iter()
            .copied()
            .filter(|entry| is_maintained(*entry) && self.scope.covers(entry.path()))
    }

    pub fn sites(&self) -> &Sites<'a> {
        self.sites
            .get_or_init(|| Sites::find(self.view.root(), &self.site_roots))
    }

    pub fn files(&self) -> &Inventory {
        &self.sites().files
    }

    /// Whether something may rightly be at `path` although the list of files lacks it: it lies behind
    /// a symbolic link, is built and ignored, or is left out of this checkout.
    pub fn may_exist(&self, path: &str) -> bool {
        let root = self.view.root();
        let ignores = self.view.ignores();
        root.exists(path)
            || path.split('/').any(|part| {
                FORMAT
                    .layout
                    .skipped_names
                    .iter()
                    .any(|skipped| skipped == part)
            })
            || ignores.is_ignored(path)
            || ignores.is_ignored_folder(path)
            || self.absent.get_or_init(|| Absent::of(root)).may_hold(path)
    }

    /// What the file `from` probably meant by the `missing` path.
    pub fn guess(&self, from: &str, missing: &str) -> Option<Guess<'_>> {
        let is_eligible = |path: &str| {
            path != from && !super::rules::is_foreign(path) && self.view.hides_path(path).is_none()
        };
        self.files().guess(missing, is_eligible)
    }
}

/// Logs, archives and finished changes are history, and a template's links are meant for the place
/// that it will be copied to.
fn is_maintained(entry: Entry) -> bool {
    let path = entry.path();
    let is_finished_change = entry.status() == Status::Finished && Change::of(path).is_some();
    let is_history = entry.is_event()
        || entry.is_put_away()
        || is_finished_change
        || FORMAT.layout.is_changelog(path);
    !entry.is_private() && !is_history && !is_template(entry)
}

pub fn is_template(entry: Entry) -> bool {
    let path = entry.path();
    if entry.role() == FileRole::Resource {
        paths::lies_in_any(path, &DATA.template_folders) || path.to_lowercase().contains("template")
    } else {
        path.starts_with(".github/") && path.to_lowercase().contains("_template")
    }
}
