//! What a piece of work changed, by its own account and by git's, against what it was allowed to.

use serde_json::Value;

use super::file::Parsed;
use super::formats::{Order, Packet, WorkResult, Workspace};
use super::rules;
use super::run::Run;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::git;
use crate::base::paths::{self, PathSet};
use crate::base::root::Root;
use crate::document::handoff::data::PATH_KEYS;
use crate::document::handoff::record::member;
use crate::document::value::same_key;

const REMOVED: [&str; 2] = ["deleted", "removed"];

/// A result with everything that it is judged by.
pub struct Work<'a> {
    pub root: &'a Root,
    pub run: &'a Run,
    pub order: &'a Order,
    pub packet: Option<&'a Packet>,
    pub result: &'a Parsed<WorkResult>,
}

impl Parsed<WorkResult> {
    /// The paths in `discovered_facts.changed_files`, each after its pointer.
    pub fn listed_changes(&self) -> Vec<(String, &str)> {
        let facts = self.record.value["discovered_facts"].as_object().into_iter().flatten();
        let listed = facts.filter(|(key, _)| same_key(key, "changed_files")).flat_map(|(key, value)| {
            let at = member("/discovered_facts", key);
            match value.as_str() {
                Some(text) => text.split([',', '\n']).map(|path| (at.clone(), path.trim())).collect(),
                None => paths_in(value, at),
            }
        });
        listed.filter(|(_, path)| !path.is_empty()).collect()
    }
}

/// No schema fixes how changes are listed: as paths, as objects that have one, by path, or by kind.
fn paths_in(value: &Value, at: String) -> Vec<(String, &str)> {
    match value {
        Value::String(path) => vec![(at, path)],
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(index, item)| paths_in(item, format!("{at}/{index}"))).collect()
        }
        Value::Object(members) => {
            let is_path_key = |key: &str| PATH_KEYS.iter().any(|known| same_key(known, key));
            let has_path = members.keys().any(|key| is_path_key(key));
            let wanted = members.iter().filter(|(key, _)| !has_path || is_path_key(key));
            wanted
                .flat_map(|(key, inner)| match key.contains(['.', '/']) {
                    true => vec![(member(&at, key), key.as_str())],
                    false => paths_in(inner, member(&at, key)),
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

impl Work<'_> {
    /// The promised output, and every other artifact that the result lists, must be there.
    pub fn missing_outputs(&self) -> Vec<Diagnostic> {
        let (contract, produced) = (&self.order.output_contract, &self.result.data.produced_artifacts);
        let mut missing = Vec::new();
        if self.result.data.is_completed() {
            if produced.iter().all(|artifact| artifact.kind != contract.artifact_type) {
                let message = format!("no artifact has the promised type `{}`", contract.artifact_type);
                missing.push(("/produced_artifacts".into(), message));
            }
            if produced.iter().all(|artifact| artifact.path != contract.path) && !self.exists(&contract.path)
            {
                missing.push((
                    "/produced_artifacts".into(),
                    format!("the promised {} does not exist", contract.path),
                ));
            }
        }
        for (index, artifact) in produced.iter().enumerate() {
            if !REMOVED.contains(&artifact.status.as_str()) && !self.exists(&artifact.path) {
                missing.push((
                    format!("/produced_artifacts/{index}/path"),
                    format!("{} does not exist", artifact.path),
                ));
            }
        }
        let breach =
            |(at, message): (String, String)| self.result.record.breach(Rule::MissingOutput, &at, message);
        missing.into_iter().map(breach).collect()
    }

    /// What git shows as changed: since `base`, or in the order's worktree since it branched off.
    /// `None` where only the result's own account is to be had.
    pub fn seen_by_git(&self, base: Option<&str>) -> Result<Option<Vec<String>>> {
        let worktree = self.worktree();
        let checkout = worktree.as_ref().unwrap_or(self.root);
        let base = match base {
            Some(given) => given.into(),
            None if worktree.as_ref().is_some_and(|it| it.path().join(".git").is_file()) => {
                let head = git::line(self.root, &["rev-parse", "HEAD"])?;
                git::line(checkout, &["merge-base", "HEAD", &head])?
            }
            None => return Ok(None),
        };
        let mut changed = git::changed_since(checkout, &base)?;
        changed.extend(git::listed(checkout, &["ls-files", "-z", "--others", "--exclude-standard"])?);
        changed.retain(|path| !rules::is_run_file(checkout, path));
        Ok(Some(changed))
    }

    /// Every change but the promised output must lie in the allowed paths and a writable workspace.
    pub fn trespasses(&self, seen_by_git: &[String]) -> Result<Vec<Diagnostic>> {
        let allowed = PathSet::new(self.packet.map_or(&[], |packet| &packet.allowed_paths))?;
        let forbidden = PathSet::new(self.packet.map_or(&[], |packet| &packet.forbidden_paths))?;
        let produced = self.result.data.produced_artifacts.iter().enumerate();
        let changes = produced
            .map(|(index, artifact)| (format!("/produced_artifacts/{index}/path"), artifact.path.as_str()))
            .chain(self.result.listed_changes())
            .chain(seen_by_git.iter().map(|path| (String::new(), path.as_str())));
        let (mut breaches, mut judged) = (Vec::new(), foldhash::HashSet::default());
        judged.extend(self.in_workspace(&self.order.output_contract.path));
        for (pointer, written) in changes {
            let path = self.in_workspace(written);
            let is_output = |path: &str| self.run.folder.sets_apart(path) && !forbidden.contains(path);
            if path.as_ref().is_some_and(|path| !judged.insert(path.clone()) || is_output(path)) {
                continue;
            }
            let (rule, cause) = match (path, self.packet) {
                (None, _) => (Rule::AllowedPaths, "lies outside the project".into()),
                (_, None) => {
                    (Rule::AllowedPaths, "cannot be checked, since the order's packet was not found".into())
                }
                (Some(path), _) if forbidden.contains(&path) => {
                    (Rule::AllowedPaths, "is a forbidden path".into())
                }
                (Some(path), Some(packet)) if !allowed.contains(&path) => {
                    let listed = if packet.allowed_paths.is_empty() {
                        "none".into()
                    } else {
                        packet.allowed_paths.join(", ")
                    };
                    (Rule::AllowedPaths, format!("is outside the allowed paths ({listed})"))
                }
                _ if self.order.workspace_policy == Some(Workspace::SharedReadonly) => {
                    (Rule::SharedWorkspace, "was changed, but the order's workspace is read-only".into())
                }
                _ => continue,
            };
            let witness = if pointer.is_empty() { ", which git shows as changed," } else { "" };
            breaches.push(self.result.record.breach(rule, &pointer, format!("{written}{witness} {cause}")));
        }
        Ok(breaches)
    }

    fn worktree(&self) -> Option<Root> {
        let path = self
            .order
            .worktree_ref
            .as_ref()
            .filter(|_| self.order.workspace_policy == Some(Workspace::IsolatedWorktree))?;
        Root::at(self.root.resolve(path).ok()?).ok()
    }

    /// A path as the packet would have it, even if the result gives it through the worktree.
    fn in_workspace(&self, written: &str) -> Option<String> {
        let path = String::from(self.root.relative(written).ok()?);
        let worktree =
            self.order.worktree_ref.as_deref().and_then(|it| paths::follow("", it)).unwrap_or_default();
        Some(paths::below(&path, &worktree).unwrap_or(&path).into())
    }

    fn exists(&self, path: &str) -> bool {
        let beside_result = || paths::name(path) == path && self.result.file.folder().child(path).exists();
        !path.is_empty()
            && (self.root.exists(path)
                || self.worktree().is_some_and(|it| it.exists(path))
                || beside_result())
    }
}
