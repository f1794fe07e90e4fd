//! Writes the stale pages. One that cannot be written, or was saved meanwhile, holds up no other.

use std::fs::File;

use super::StalePage;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Error;
use crate::base::root::Root;
use crate::edit::Plan;
use crate::index::View;

/// Waits until no other process is writing pages, and holds others off until the file is dropped.
/// Otherwise each would take the other's pages for a user's save, and refuse to replace them.
pub fn take_turn(view: View) -> Option<File> {
    view.cache().take_turn("pages.lock")
}

/// Returns the pages that were written or removed, and what is wrong with the others.
pub fn write_pages(root: &Root, stale: Vec<StalePage>) -> (Vec<String>, Vec<Diagnostic>) {
    let mut plan = Plan::new(root);
    let mut failures: Vec<(String, Error)> = Vec::new();
    for page in &stale {
        if let Err(error) = page.add_to(&mut plan) {
            failures.push((page.path.clone(), error));
        }
    }
    failures.extend(plan.commit_each());
    failures.sort_by(|one, other| one.0.cmp(&other.0));

    let has_failed = |path: &String| {
        failures
            .binary_search_by(|(failed, _)| failed.cmp(path))
            .is_ok()
    };
    let written = stale
        .into_iter()
        .map(|page| page.path)
        .filter(|path| !has_failed(path))
        .collect();
    let describe = |(path, error): &(String, Error)| {
        Diagnostic::new(
            path,
            1,
            Rule::UnwritableIndex,
            format!("not written: {error}"),
        )
    };
    (written, failures.iter().map(describe).collect())
}
