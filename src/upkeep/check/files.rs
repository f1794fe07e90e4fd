//! The files that agents leave about the project: scratch files, handoffs, and those of a run.

use std::collections::BTreeSet;

use super::Scope;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{git, paths};
use crate::delegate::format::{FileKind, rules};
use crate::document::FileRole;
use crate::document::handoff::record::Record;
use crate::document::handoff::{self, Form};
use crate::index::View;
use crate::index::scan::ignores;

/// How many folders deep untracked files are looked for.
const DEPTH: usize = 3;

pub struct ProjectFiles {
    /// The files that git has, or is about to commit.
    tracked: Vec<String>,
    /// Those of the tracked, indexed and nearby files that have a name of interest.
    pub all: BTreeSet<String>,
}

pub(super) fn project_files(view: View, scope: &Scope) -> ProjectFiles {
    // Outside a repository, nothing is committed.
    let tracked = git::listed(view.root(), &["ls-files", "-z"]).unwrap_or_default();
    let mut nearby = Vec::new();
    for top in scope.0.iter().map(String::as_str).chain([""]) {
        look_in(view, top, DEPTH, &mut nearby);
    }
    let known = tracked
        .iter()
        .chain(&nearby)
        .map(String::as_str)
        .chain(view.entries().map(|entry| entry.file()));
    let (excluded, _) = ignores::compile(view.config().index.exclude.iter().map(String::as_str));
    let is_projects_own = |path: &&str| {
        !FORMAT
            .layout
            .skipped
            .iter()
            .any(|folder| paths::is_within(path, folder))
            && !excluded
                .matched_path_or_any_parents(path, false)
                .is_ignore()
            && view
                .unrestricted()
                .entry(path)
                .is_none_or(|entry| entry.role() != FileRole::Resource && !entry.is_put_away())
            && view.root().exists(path)
    };
    let is_of_interest =
        |path: &&str| may_be_handed_over(path) || paths::name(path) == crate::hosts::AGENTS_FILE;
    let all = known
        .filter(is_of_interest)
        .filter(is_projects_own)
        .map(String::from)
        .collect();
    ProjectFiles { all, tracked }
}

pub(super) fn broken_handoffs(
    view: View,
    scope: &Scope,
    files: &ProjectFiles,
    form: Option<Form>,
) -> Vec<Diagnostic> {
    let is_local =
        |path: &&String| FORMAT.layout.is_scratch(path) || Form::of_name(path) == Some(Form::State);
    let committed = files
        .tracked
        .iter()
        .filter(is_local)
        .filter(|path| files.all.contains(*path) && !paths::is_private(path));
    let mut faults: Vec<Diagnostic> = committed
        .map(|path| {
            Diagnostic::new(
                path,
                1,
                Rule::ScratchFile,
                "git tracks this file, which belongs to one session",
            )
        })
        .collect();

    let found = files
        .all
        .iter()
        .filter(|path| may_be_handed_over(path) && scope.covers(path) && !scope.names(path));
    faults.extend(found.flat_map(|path| handed_over(view, path, None)));
    for path in scope
        .0
        .iter()
        .filter(|path| view.root().path().join(path).is_file())
    {
        let is_note = paths::is_markdown(path)
            || paths::has_extension(path, &["json", "yaml", "yml", "txt", "log"]);
        let is_template = view
            .unrestricted()
            .entry(path)
            .is_some_and(|entry| matches!(entry.role(), FileRole::Skill | FileRole::Resource));
        if form.is_some() || (is_note && !is_template) {
            faults.extend(handed_over(view, path, form));
        }
    }
    faults
}

fn handed_over(view: View, path: &str, form: Option<Form>) -> Vec<Diagnostic> {
    let read = view.root().read(path);
    if view.hides_note(path, read.as_deref().unwrap_or_default()) {
        return Vec::new();
    }
    let text = match read {
        Ok(text) => text,
        // The index has said so already.
        Err(_) if view.is_indexed(path) => return Vec::new(),
        Err(error) => {
            return vec![Diagnostic::new(
                path,
                1,
                Rule::Unreadable,
                error.to_string(),
            )];
        }
    };
    let is_json = form.is_none() && paths::has_extension(path, &["json"]);
    match is_json.then(|| run_file_faults(path, &text)).flatten() {
        Some(faults) => faults
            .into_iter()
            .map(|fault| Diagnostic {
                rule: Rule::HandoffForm,
                ..fault
            })
            .collect(),
        None => handoff::inspect(view.root(), path, text, form),
    }
}

/// Task state is usually ignored by git, so ignored files count, and ignored folders whose
/// names start with a dot. The indexed trees are left to the index.
fn look_in(view: View, folder: &str, depth: usize, found: &mut Vec<String>) {
    // An ignored folder that is looked in is looked through.
    let is_ignored = view.ignores().is_ignored_folder(folder);
    let listing = view
        .root()
        .resolve(folder)
        .ok()
        .and_then(|real| real.read_dir().ok());
    for item in listing.into_iter().flatten().flatten() {
        let Ok(name) = item.file_name().into_string() else {
            continue;
        };
        let path = paths::join(folder, &name);
        if !item.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.push(path);
        } else if depth > 1
            && !FORMAT.layout.skipped_names.contains(&name)
            && !view.roots().iter().any(|root| root == folder)
            && (name.starts_with('.') || !view.ignores().is_ignored_folder(&path) || is_ignored)
            && !item.path().join(".git").exists()
        {
            look_in(view, &path, depth - 1, found);
        }
    }
}

/// `None` unless the file is a packet, an order, a result or a roster.
fn run_file_faults(path: &str, text: &str) -> Option<Vec<Diagnostic>> {
    match Record::of_json(path, text.into()) {
        Ok(record) => Some(rules::all(
            &record,
            FileKind::of(&record).or(FileKind::of_name(path))?,
        )),
        Err(fault) => FileKind::of_name(path).map(|_| vec![fault]),
    }
}

fn may_be_handed_over(path: &str) -> bool {
    const NOTES: [&str; 3] = ["handoff.md", "handover.md", "resume.json"];
    const RUN_FILES: [&str; 4] = [".packet.json", ".order.json", ".result.json", "slice.json"];
    let name = paths::name(path);
    // Most of a large tree is settled here, with no allocation.
    if paths::is_markdown(name) && !name.starts_with(['_', 'h', 'H']) {
        return false;
    }
    let name = name.to_lowercase();
    NOTES.contains(&name.as_str())
        || RUN_FILES.iter().any(|ending| name.ends_with(ending))
        || FORMAT.layout.is_scratch(path)
        || Form::of_name(path).is_some()
        || FileKind::of_name(path).is_some()
}
