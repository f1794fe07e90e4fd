//! Turns a draft into changes to files, and into the record that takes them back.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use super::record::{self, ChangedFile, Record, Run};
use super::{links, undo};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::links::Relation;
use crate::edit::Plan;
use crate::index::View;

/// A file that exists, before and after.
struct Edit {
    before: String,
    after: String,
}

/// The changes for `draft`, and the files in which only links change. `run` lacks its files still.
pub fn plan<'a>(view: View<'a>, draft: &Draft, mut run: Run) -> Result<(Plan<'a>, Vec<String>)> {
    let mut plan = Plan::new(view.root());
    let (mut parts, mut edits) = (HashMap::<String, String>::default(), Vec::new());
    for (index, source) in draft.material.sources.iter().enumerate() {
        let rewritten = draft.rewrite(index);
        if rewritten.changes.is_empty() {
            continue;
        }
        let mut changes = Vec::new();
        for (change, part) in rewritten.changes {
            let Some(part) = part.map(|number| &draft.parts[number]) else {
                changes.push(change);
                continue;
            };
            let (text, change) = draft.part_file(part, change);
            if !parts.contains_key(&part.path) {
                plan.create(&part.path, &text)?;
                parts.insert(part.path.clone(), text);
            }
            changes.push(change);
        }
        run.files.push(ChangedFile {
            path: source.path.clone(),
            was: record::print_of_text(&source.original),
            crlf: rewritten.text.contains("\r\n"),
            lacked_last_line_end: source.file.lacks_last_line_end,
            lines: record::prints_of_lines(&rewritten.text),
            links: rewritten.links,
            changes,
        });
        edits.push(Edit {
            before: source.original.clone(),
            after: source.file.file_with(&rewritten.text),
        });
    }

    let mut relinked = Vec::new();
    for path in other_linking_files(view, draft, &run) {
        let Ok(Some(before)) = read_exactly(&mut plan, &path)
            .inspect_err(|cause| log::warn!("links not mended: {cause}"))
        else {
            continue;
        };
        let (after, links) = links::mend(&before, &path, &path, &draft.anchors);
        if after != before {
            run.files.push(ChangedFile {
                path: path.clone(),
                was: record::print_of_text(&before),
                links,
                ..ChangedFile::default()
            });
            edits.push(Edit { before, after });
            relinked.push(path);
        }
    }
    let folders = parts
        .keys()
        .flat_map(|path| paths::ancestors(paths::parent(path)));
    let new_folders: BTreeSet<&str> = folders
        .filter(|folder| !view.root().exists(folder))
        .collect();
    run.folders = new_folders.into_iter().map(String::from).collect();
    expect_way_back(&run, &edits, &parts)?;

    // The record goes before the files that lose text, so that every state on the way can be undone.
    let changed: Vec<String> = run.files.iter().map(|file| file.path.clone()).collect();
    let (mut record, record_bytes) = Record::read(view.root())?;
    record.runs.push(run);
    plan.replace(
        record::FILE,
        record_bytes.as_deref(),
        record.to_text().as_deref().map(str::as_bytes),
    )?;
    for (path, Edit { before, after }) in changed.iter().zip(&edits) {
        plan.replace(path, Some(before.as_bytes()), Some(after.as_bytes()))?;
    }
    Ok((plan, relinked))
}

/// Nothing is written unless undoing it, tried here in memory, gives every byte back.
fn expect_way_back(run: &Run, edits: &[Edit], parts: &HashMap<String, String>) -> Result<()> {
    let homes = undo::homes_of(run);
    for (file, Edit { before, after }) in run.files.iter().zip(edits) {
        let restored = undo::restored(file, after, parts, &homes);
        if restored != *before {
            let same = before
                .split('\n')
                .zip(restored.split('\n'))
                .take_while(|(one, other)| one == other)
                .count();
            let error = Error::invalid(format!(
                "{}:{}: this text could not be put back exactly, so nothing was moved",
                file.path,
                same + 1
            ));
            return Err(error.with_hint("pin its section with <!-- ctxdex:keep -->".to_owned()));
        }
    }
    Ok(())
}

/// The Markdown files that may link to a moved section, and lose no text themselves.
fn other_linking_files(view: View, draft: &Draft, run: &Run) -> BTreeSet<String> {
    let sources = &draft.material.sources;
    let is_changed = |path: &str| run.files.iter().any(|file| file.path == path);
    let changed = sources.iter().filter(|source| is_changed(&source.path));
    let names = changed
        .flat_map(|source| &source.names)
        .map(String::as_str)
        .collect();
    let mut found = documents_linking_to(view, &names);
    found.extend(sources.iter().map(|source| source.path.clone()));
    found.retain(|path| paths::is_markdown(path) && !is_changed(path));
    found
}

pub fn documents_linking_to(view: View, targets: &HashSet<&str>) -> BTreeSet<String> {
    let linking = view.unrestricted().entries().filter(|entry| {
        entry.links().any(|link| match link.relation {
            Relation::Wiki => {
                targets.contains(link.target)
                    || targets.contains(format!("{}.md", link.target).as_str())
            }
            _ => targets.contains(link.target),
        })
    });
    let paths = linking.filter_map(|entry| view.root().real(entry.path()).ok());
    paths
        .map(|path| path.to_string())
        .filter(|path| paths::is_markdown(path))
        .collect()
}

/// A file's text with its own line ends and byte-order mark; `None` if there is no such file.
pub fn read_exactly(plan: &mut Plan, path: &str) -> Result<Option<String>> {
    let invalid = |_| {
        Error::invalid(format!(
            "{path}:1: the text encoding is not UTF-8; save the file as UTF-8"
        ))
    };
    plan.read_bytes(path)?
        .map(|bytes| String::from_utf8(bytes).map_err(invalid))
        .transpose()
}
