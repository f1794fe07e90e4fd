//! What an order leaves behind: its agent's report, the diff of its changes, and its result.

use crate::base::error::Result;
use crate::base::root::Root;
use crate::base::{paths, text};
use crate::delegate::format::{Order, Parsed, RunFile, WorkResult, Workspace};
use crate::document::handoff::{self, Outcome};

/// The type of artifact that needs a change and a review.
pub const IMPLEMENTATION: &str = "implementation";
const DIFFS: [&str; 2] = ["diff", "patch"];
/// In `discovered_facts`, this marks a result that was taken from git, and holds the hash of the change.
pub const CHANGE_HASH: &str = "ctxdex_change_hash";

impl Order {
    pub fn is_implementation(&self) -> bool {
        text::key(&self.output_contract.artifact_type) == IMPLEMENTATION
    }

    pub fn may_write(&self) -> bool {
        self.workspace_policy != Some(Workspace::SharedReadonly)
    }

    /// The path of the worktree that it is to be done in, if it has one.
    pub fn worktree(&self) -> Option<&str> {
        self.worktree_ref
            .as_deref()
            .filter(|_| self.workspace_policy == Some(Workspace::IsolatedWorktree))
    }

    fn promises_a_diff(&self) -> bool {
        paths::has_extension(&self.output_contract.path, &DIFFS)
    }
}

impl Parsed<Order> {
    /// `code.order.json` has siblings such as `code.result.json`.
    pub fn sibling(&self, ending: &str) -> RunFile {
        let stem = paths::stem(self.file.name());
        self.file.folder().child(&format!(
            "{}.{ending}",
            stem.strip_suffix(".order").unwrap_or(stem)
        ))
    }

    /// The file that the order promises.
    pub fn promised_file(&self, root: &Root) -> Result<RunFile> {
        let path = &self.data.output_contract.path;
        match self.file.project_path() {
            None if paths::name(path) == path => Ok(self.file.folder().child(path)),
            _ => RunFile::inside(root, path),
        }
    }

    /// The file that its agent writes.
    pub fn report_file(&self, root: &Root) -> Result<RunFile> {
        if self.data.promises_a_diff() {
            Ok(self.sibling("report.md"))
        } else {
            self.promised_file(root)
        }
    }

    /// The file that holds its changes.
    pub fn diff_file(&self, root: &Root) -> Result<RunFile> {
        if self.data.promises_a_diff() {
            self.promised_file(root)
        } else {
            Ok(self.sibling("diff"))
        }
    }

    /// The `VERDICT` line of its agent's report, if there is one.
    pub fn verdict(&self, root: &Root) -> Option<Outcome> {
        let report = self.report_file(root).and_then(|file| file.text());
        handoff::outcome(
            &report
                .inspect_err(|cause| log::debug!("no verdict: {cause}"))
                .ok()?,
        )?
        .ok()
    }
}

impl Parsed<WorkResult> {
    /// The hash of the change, if this result was taken from git.
    pub fn change_hash(&self) -> Option<&str> {
        self.record.value["discovered_facts"][CHANGE_HASH].as_str()
    }
}
