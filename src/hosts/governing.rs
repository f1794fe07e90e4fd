//! Which documents govern a file: the instructions of the folders above it, and path rules.
//!
//! What any host would load for the file counts, so that a rule written for one holds in all.

use std::cmp::Reverse;

use super::Host;
use super::profile::Source;
use foldhash::HashSet;

use crate::base::paths;
use crate::document::Status;
use crate::index::{Entry, View};

/// A document that governs a file.
#[derive(Clone, Copy, Debug)]
pub struct Governing<'a> {
    pub entry: Entry<'a>,
    pub scope: Scope<'a>,
}

/// Which files a document governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// All below this folder. The root is empty.
    Folder(&'a str),
    /// Those that match a glob, which is relative to the folder `base`.
    Glob { base: &'a str, glob: &'a str },
}

/// The documents that govern the file `path`, the most specific first. It need not exist.
pub fn governing<'a>(view: View<'a>, path: &str) -> Vec<Governing<'a>> {
    let mut found: Vec<Governing> = view
        .entries()
        .filter_map(|entry| path_rule(entry, path))
        .collect();
    let mut known: HashSet<Entry> = found.iter().map(|governing| governing.entry).collect();
    for folder in paths::ancestors(path) {
        for entry in instructions_in(view, folder) {
            if known.insert(entry) {
                found.push(Governing {
                    entry,
                    scope: Scope::Folder(&entry.path()[..folder.len()]),
                });
            }
        }
    }
    found.retain(|governing| governing.entry.status() != Status::Retired);
    found.sort_by_key(|governing| {
        (
            Reverse(governing.scope.specificity()),
            governing.entry.path(),
        )
    });
    found
}

impl Scope<'_> {
    /// Higher for fewer files: first by how many parts of the path are fixed, then by how many
    /// letters of a name.
    fn specificity(self) -> (usize, usize) {
        let depth = |path: &str| {
            path.split('/')
                .filter(|part| !matches!(*part, "" | "."))
                .count()
        };
        match self {
            Self::Folder(folder) => (depth(folder), 0),
            Self::Glob { base, glob } => {
                let fixed = paths::fixed_part(glob);
                let letters = glob[fixed.len()..].split(',').next().unwrap_or_default();
                (
                    depth(base) + depth(fixed),
                    letters
                        .chars()
                        .filter(|letter| letter.is_alphanumeric())
                        .count(),
                )
            }
        }
    }
}

/// `entry` with the most specific of its globs that match `path`, if any does and none excludes it.
fn path_rule<'a>(entry: Entry<'a>, path: &str) -> Option<Governing<'a>> {
    entry.applies_to().next()?;
    let base = rule_base(entry.path());
    let below_base = paths::below(path, base)?;
    // People write a nested rule's globs from its own folder, or from the root.
    let base_of = |glob: &str| {
        [(base, below_base), ("", path)]
            .into_iter()
            .find(|(_, path)| matches(glob, path))
    };
    if entry
        .applies_to()
        .filter_map(|glob| glob.strip_prefix('!'))
        .any(|glob| base_of(glob).is_some())
    {
        return None;
    }
    let scopes = entry.applies_to().filter_map(|glob| {
        Some(Scope::Glob {
            base: base_of(glob)?.0,
            glob,
        })
    });
    scopes
        .max_by_key(|scope| scope.specificity())
        .map(|scope| Governing { entry, scope })
}

/// The folder that a rule belongs to: `web` for `web/.cursor/rules/style.mdc`, else the root.
fn rule_base(rule: &str) -> &str {
    let hosts_folder =
        paths::ancestors(paths::parent(rule)).find(|folder| paths::name(folder).starts_with('.'));
    hosts_folder.map_or("", paths::parent)
}

/// As in `.gitignore`, a pattern with no folder matches at any depth, and a folder stands for all
/// that is in it.
fn matches(glob: &str, path: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_matches('/');
    if !glob.is_empty() && paths::is_within(path, glob) {
        return true;
    }
    let anywhere = if glob.contains('/') {
        glob.into()
    } else {
        format!("**/{glob}")
    };
    // Compiling a glob is slow, and most rules are for another folder.
    if !paths::is_within(path, paths::fixed_part(&anywhere)) {
        return false;
    }
    match paths::globs([&anywhere]) {
        Ok(compiled) => compiled.is_match(path),
        Err(error) => {
            log::debug!("a path rule matches nothing: {error}");
            false
        }
    }
}

/// The files in `folder` that some host loads whole for all work below it.
fn instructions_in<'a>(view: View<'a>, folder: &str) -> Vec<Entry<'a>> {
    let sources = Host::all()
        .flat_map(|host| &host.profile().sources)
        .filter(|source| source.lists.is_none());
    let mut found = Vec::new();
    for source in sources {
        for pattern in source
            .files
            .iter()
            .chain(&source.fallback)
            .filter(|pattern| !pattern.starts_with('~'))
        {
            found.extend(loaded_by(view, source, folder, pattern));
        }
    }
    found
}

fn loaded_by<'a>(view: View<'a>, source: &Source, folder: &str, pattern: &str) -> Vec<Entry<'a>> {
    let fixed = paths::fixed_part(pattern);
    let mut entries: Vec<Entry> = view.entries_within(&paths::join(folder, fixed)).collect();
    if fixed != pattern && !entries.is_empty() {
        let matcher = paths::globs([pattern]).expect("the hosts' patterns are valid");
        entries.retain(|entry| {
            entry.applies_to().next().is_none()
                && paths::below(entry.path(), folder).is_some_and(|path| matcher.is_match(path))
                && view
                    .document(*entry)
                    .is_ok_and(|document| source.admits(&document.fields))
        });
    }
    entries
}
