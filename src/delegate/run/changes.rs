//! What a piece of work changed, by its own account and by git's, against what it was allowed to.

use foldhash::HashSet;
use serde_json::Value;

use super::folder::Run;
use super::journal::Journal;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::paths::PathSet;
use crate::base::root::Root;
use crate::base::text::escaped;
use crate::delegate::format::{Order, Packet, Parsed, WorkResult, Workspace};
use crate::document::handoff::data::PATH_KEYS;
use crate::document::handoff::record::member;
use crate::document::value::same_key;

/// The states of an artifact that is meant to be gone.
const REMOVED: [&str; 2] = ["deleted", "removed"];

/// A result with everything that it is judged by.
pub struct Work<'a> {
    pub root: &'a Root,
    pub journal: &'a Journal,
    pub run: &'a Run,
    pub order: &'a Parsed<Order>,
    pub packet: Option<&'a Packet>,
    pub result: &'a Parsed<WorkResult>,
}

/// A file that is said to have changed.
pub struct Change<'a> {
    pub path: &'a str,
    /// Where the result says so. `None` if it is git that does.
    pointer: Option<String>,
}

impl<'a> Change<'a> {
    fn listed(pointer: String, path: &'a str) -> Self {
        Self {
            path,
            pointer: Some(pointer),
        }
    }
}

impl Parsed<WorkResult> {
    /// The paths in `discovered_facts.changed_files`.
    pub fn listed_changes(&self) -> Vec<Change<'_>> {
        let mut changes = Vec::new();
        let facts = self.record.value["discovered_facts"]
            .as_object()
            .into_iter()
            .flatten();
        for (key, value) in facts.filter(|(key, _)| same_key(key, "changed_files")) {
            let pointer = member("/discovered_facts", key);
            match value.as_str() {
                Some(list) => {
                    changes.extend(
                        list.split([',', '\n'])
                            .map(|path| Change::listed(pointer.clone(), path.trim())),
                    );
                }
                None => collect_paths(value, pointer, &mut changes),
            }
        }
        changes.retain(|change| !change.path.is_empty());
        changes
    }

    fn listed_artifacts(&self) -> impl Iterator<Item = Change<'_>> {
        let artifacts = self.data.produced_artifacts.iter().enumerate();
        artifacts.map(|(index, artifact)| Change::listed(artifact_pointer(index), &artifact.path))
    }
}

/// No schema fixes how changes are listed: as paths, as objects that have one, by path, or by kind.
fn collect_paths<'a>(value: &'a Value, pointer: String, changes: &mut Vec<Change<'a>>) {
    match value {
        Value::String(path) => changes.push(Change::listed(pointer, path)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_paths(item, format!("{pointer}/{index}"), changes);
            }
        }
        Value::Object(members) => {
            let names_a_path = |key: &str| PATH_KEYS.iter().any(|known| same_key(known, key));
            let has_path_field = members.keys().any(|key| names_a_path(key));
            for (key, inner) in members
                .iter()
                .filter(|(key, _)| !has_path_field || names_a_path(key))
            {
                if key.contains(['.', '/']) {
                    changes.push(Change::listed(member(&pointer, key), key));
                } else {
                    collect_paths(inner, member(&pointer, key), changes);
                }
            }
        }
        _ => {}
    }
}

fn artifact_pointer(index: usize) -> String {
    format!("/produced_artifacts/{index}/path")
}

impl Work<'_> {
    /// The promised output, and every other artifact that the result lists, must be there.
    pub fn missing_outputs(&self) -> Vec<Diagnostic> {
        let promised = &self.order.data.output_contract;
        let produced = &self.result.data.produced_artifacts;
        let mut breaches = Vec::new();
        let mut report = |pointer: &str, message: String| {
            breaches.push(
                self.result
                    .record
                    .breach(Rule::MissingOutput, pointer, message),
            );
        };
        if self.result.data.is_completed() {
            if produced
                .iter()
                .all(|artifact| artifact.kind != promised.artifact_type)
            {
                report(
                    "/produced_artifacts",
                    format!(
                        "no artifact has the promised type `{}`",
                        promised.artifact_type
                    ),
                );
            }
            let is_listed = produced
                .iter()
                .any(|artifact| artifact.path == promised.path);
            if !is_listed && !self.exists(&promised.path) {
                report(
                    "/produced_artifacts",
                    format!("the promised {} does not exist", promised.path),
                );
            }
        }
        for (index, artifact) in produced.iter().enumerate() {
            if !REMOVED.contains(&artifact.status.as_str()) && !self.exists(&artifact.path) {
                report(
                    &artifact_pointer(index),
                    format!("{} does not exist", artifact.path),
                );
            }
        }
        breaches
    }

    /// The breach of a completed implementation that has changed nothing. Where git has seen the
    /// work, its word counts over the result's.
    pub fn lack_of_change(&self, seen_by_git: Option<&[String]>) -> Option<Diagnostic> {
        if !self.order.data.is_implementation() || !self.result.data.is_completed() {
            return None;
        }
        let mut listed = self
            .result
            .listed_artifacts()
            .chain(self.result.listed_changes());
        let has_change = match seen_by_git {
            Some(files) => !files.is_empty() || (self.worktree().is_none() && self.has_patch()),
            None if !self.journal.must_show_change && self.result.change_hash().is_none() => true,
            None => {
                listed.any(|change| !self.run.is_paperwork(self.order, change.path))
                    || self.has_patch()
            }
        };
        if has_change {
            return None;
        }
        let evidence = match (self.order.data.worktree(), seen_by_git) {
            (Some(worktree), Some(_)) if self.worktree().is_some() => {
                format!("git shows no change in {worktree}")
            }
            (Some(worktree), None) if self.worktree().is_none() => {
                format!("its worktree {worktree} does not exist, and it lists no change")
            }
            _ => "nothing has changed".into(),
        };
        Some(self.result.record.breach(
            Rule::NoChange,
            "/status",
            format!("an implementation must change something, but {evidence}"),
        ))
    }

    /// Whether the result brings its change as a diff.
    fn has_patch(&self) -> bool {
        let artifacts = self
            .result
            .data
            .produced_artifacts
            .iter()
            .map(|artifact| &artifact.path);
        let mut texts = artifacts
            .chain([&self.order.data.output_contract.path])
            .filter_map(|path| self.root.read(path).ok());
        texts.any(|text| {
            text.lines()
                .any(|line| line.starts_with("diff --git ") || line.starts_with("+++ "))
        })
    }

    /// Every change but the promised output must lie in the allowed paths and a writable workspace.
    pub fn trespasses(&self, seen_by_git: &[String]) -> Result<Vec<Diagnostic>> {
        let allowed = PathSet::new(self.packet.map_or(&[], |packet| &packet.allowed_paths))?;
        let forbidden = PathSet::new(self.packet.map_or(&[], |packet| &packet.forbidden_paths))?;
        let unlisted = seen_by_git.iter().map(|path| Change {
            path,
            pointer: None,
        });
        let changes = self
            .result
            .listed_artifacts()
            .chain(self.result.listed_changes())
            .chain(unlisted);

        let mut judged: HashSet<String> = self
            .in_workspace(&self.order.data.output_contract.path)
            .into_iter()
            .collect();
        let mut breaches = Vec::new();
        for change in changes {
            let objection = match self.in_workspace(change.path) {
                Some(path) if !judged.insert(path.clone()) => None,
                Some(path) => self.objection(&path, &allowed, &forbidden),
                None => Some((Rule::AllowedPaths, "lies outside the project".into())),
            };
            if let Some((rule, cause)) = objection {
                let witness = if change.pointer.is_some() {
                    ""
                } else {
                    ", which git shows as changed,"
                };
                let message = format!("{}{witness} {cause}", escaped(change.path));
                breaches.push(self.result.record.breach(
                    rule,
                    &change.pointer.unwrap_or_default(),
                    message,
                ));
            }
        }
        Ok(breaches)
    }

    /// Why `path` was not this work's to change, if it was not.
    fn objection(
        &self,
        path: &str,
        allowed: &PathSet,
        forbidden: &PathSet,
    ) -> Option<(Rule, String)> {
        if forbidden.contains(path) {
            return Some((Rule::AllowedPaths, "is a forbidden path".into()));
        }
        if self.run.is_paperwork(self.order, path) {
            return None;
        }
        let Some(packet) = self.packet else {
            return Some((
                Rule::AllowedPaths,
                "cannot be checked, since the order's packet was not found".into(),
            ));
        };
        if !allowed.contains(path) {
            let listed = packet.allowed_paths.join(", ");
            let listed = if listed.is_empty() { "none" } else { &listed };
            return Some((
                Rule::AllowedPaths,
                format!("is outside the allowed paths ({listed})"),
            ));
        }
        let is_read_only = self.order.data.workspace_policy == Some(Workspace::SharedReadonly);
        is_read_only.then(|| {
            (
                Rule::SharedWorkspace,
                "was changed, but the order's workspace is read-only".into(),
            )
        })
    }

    fn worktree(&self) -> Option<Root> {
        Root::at(self.root.resolve(self.order.data.worktree()?).ok()?).ok()
    }

    /// A path as the packet would have it, even if the result gives it through the worktree.
    fn in_workspace(&self, written: &str) -> Option<String> {
        let path = self.root.relative(written).ok()?;
        let worktree = self
            .order
            .data
            .worktree_ref
            .as_deref()
            .and_then(|folder| paths::follow("", folder));
        Some(
            paths::below(&path, &worktree.unwrap_or_default())
                .unwrap_or(&path)
                .into(),
        )
    }

    fn exists(&self, path: &str) -> bool {
        let is_in_worktree = || {
            self.worktree()
                .is_some_and(|worktree| worktree.exists(path))
        };
        let is_beside_result =
            || paths::name(path) == path && self.result.file.folder().child(path).exists();
        !path.is_empty() && (self.root.exists(path) || is_in_worktree() || is_beside_result())
    }
}
