//! Carries out the ledger's pending moves.
//!
//! The order is: mark the moves in the ledger, copy each document, rewrite the links to it, remove
//! the old copy, refresh the pages, clear the marks. Each step can be repeated, and until the last
//! two every link leads to a file. So a run that is killed loses nothing, and the next finishes it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};

use foldhash::HashSet;
use rayon::prelude::*;

use super::ledger::{Ledger, Spellings};
use super::relink::Relinker;
use super::{Move, Moves, Skipped};
use crate::base::config::FORMAT;
use crate::base::diagnostic::Rule;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::paths;
use crate::base::root::{DRAFT_PREFIX, Root, draft_beside};
use crate::document::FileRole;
use crate::document::generated::find_block;
use crate::index::{Project, View};
use crate::serve::pages::{self, Pages};
use crate::upkeep::groom::survey;

/// What is to be written.
pub struct Relocation {
    moves: Vec<Move>,
    /// The documents that move, but for those whose old copy is gone already.
    copies: Vec<Change>,
    /// The files that stay, and link to one that moves.
    edits: Vec<Change>,
}

struct Change {
    from: String,
    to: String,
    old: Vec<u8>,
    new: Vec<u8>,
    spellings: Spellings,
}

impl Relocation {
    /// Works out every change, and makes none.
    pub fn plan(view: View, ledger: &Ledger) -> Result<Self> {
        let moves = ledger.pending();
        // A ledger comes with the checkout, and must not get just any file moved.
        let is_document = |path: &str| {
            view.unrestricted().entry(path).is_some_and(|it| it.is_archived() || !it.is_private())
        };
        if let Some(Move { from, .. }) =
            moves.iter().find(|it| !is_document(&it.from) && view.root().exists(&it.from))
        {
            return Err(Error::invalid(format!("{from} is private or not indexed, so it is not moved"))
                .with_hint(format!("remove its line from {}", ledger.path)));
        }
        let relinker = Relinker::new(view.root(), &moves, ledger);
        let change = |path: &str| {
            let old = view.root().read_bytes(path)?;
            let relinked = relinker.relink(path, &old);
            let (from, to) = (path.to_owned(), relinker.destination(path).unwrap_or(path).to_owned());
            Result::<_>::Ok(Change { from, to, old, new: relinked.bytes, spellings: relinked.spellings })
        };
        let copies = moves.par_iter().map(|it| change(&it.from));
        let copies =
            copies.filter(|it| it.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::NotFound));

        let moving: HashSet<&str> = moves.iter().flat_map(|it| [it.from.as_str(), it.to.as_str()]).collect();
        let outside = survey::markdown_outside_roots(view)?;
        let indexed = view.unrestricted().entries().filter(|it| it.packed_at().is_none());
        let indexed =
            indexed.filter(|it| it.is_entity() || paths::is_markdown(it.path())).map(|it| it.path());
        let mut others: Vec<&str> = indexed.chain(outside.iter().map(String::as_str)).collect();
        others.retain(|path| {
            !moving.contains(path) && !FORMAT.layout.foreign_pages.iter().any(|it| it == path)
        });
        // A symbolic link's text is rewritten where it really lies. The snapshot warns of files that
        // cannot be read.
        others.retain(|path| !view.root().path().join(path).is_symlink());
        let edits = others.into_par_iter().filter_map(|path| change(path).ok()).filter(|it| it.new != it.old);
        Ok(Self { copies: copies.collect::<Result<_>>()?, edits: edits.collect(), moves })
    }

    /// The files whose links change, private ones aside.
    pub fn relinked(&self, view: View) -> impl Iterator<Item = String> {
        let is_public =
            move |it: &&Change| view.hides_file(&it.from, &String::from_utf8_lossy(&it.old)).is_none();
        self.edits.iter().filter(is_public).map(|it| it.from.clone())
    }

    pub fn carry_out(
        self,
        project: &Project,
        view: View,
        ledger: &mut Ledger,
        report: &mut Moves,
    ) -> Result<()> {
        let root = view.root();
        let changes = || self.copies.iter().chain(&self.edits);
        let has_pages = has_generated_pages(view);
        ledger.spellings.extend(changes().flat_map(|it| it.spellings.clone()));
        ledger.write(view)?;

        let placed: Vec<bool> = self.copies.par_iter().map(|it| it.place(root)).collect::<Result<_>>()?;
        sync(root, &self.copies)?;
        for edit in &self.edits {
            edit.expect_unchanged(root)?;
            root.write(&edit.to, &edit.new)?;
        }
        for (copy, is_placed) in self.copies.iter().zip(placed) {
            if is_placed {
                copy.expect_unchanged(root)?;
                fs::remove_file(root.resolve(&copy.from)?).map_err(|cause| Error::io(&copy.from, cause))?;
            } else {
                let reason = format!("{} differs from it, so both are kept", copy.to);
                report.skipped.push(Skipped { path: copy.from.clone(), reason });
            }
        }

        let mut pages = Vec::new();
        if has_pages {
            let indexed = pages::run(project.snapshot()?.view(), Pages::Write)?;
            report
                .problems
                .extend(indexed.problems.into_iter().filter(|it| it.rule == Rule::UnwritableIndex));
            pages = indexed.written;
        }
        let touched = changes().map(|it| it.to.as_str()).chain(pages.iter().map(String::as_str));
        remove_drafts(root, touched.chain([ledger.path.as_str()]));
        report.written.extend(pages);
        remove_empty_folders(view, self.moves.iter().map(|it| it.from.as_str()));
        ledger.settle(|archived| root.exists(archived));
        ledger.write(view)?;
        remove_empty_folders(view, [ledger.path.as_str()].into_iter());
        Ok(())
    }
}

impl Change {
    /// Creates the new copy, never over another file. `false` if a different one is in the way.
    fn place(&self, root: &Root) -> Result<bool> {
        let (from, to) = (root.resolve(&self.from)?, root.resolve(&self.to)?);
        let create = || {
            let mut draft = draft_beside(&to)?;
            draft.as_file().set_permissions(fs::metadata(&from)?.permissions())?;
            draft.write_all(&self.new)?;

            draft.persist_noclobber(&to).map(drop).map_err(io::Error::from)
        };
        match create() {
            Ok(()) => Ok(true),
            // The copy that a killed run made. A link back to the old one is no copy.
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                Ok(from != to && root.read_bytes(&self.to).is_ok_and(|bytes| bytes == self.new))
            }
            Err(cause) => Err(Error::io(&self.to, cause)),
        }
    }

    /// Somebody's edit since the plan was made must not be lost.
    fn expect_unchanged(&self, root: &Root) -> Result<()> {
        match root.read_bytes(&self.from)? == self.old {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Io, format!("{} was edited meanwhile", self.from))),
        }
    }
}

/// A project that has never asked for pages gets none from a move.
fn has_generated_pages(view: View) -> bool {
    let has_block = |path| view.root().read(path).is_ok_and(|text| matches!(find_block(&text), Ok(Some(_))));
    view.entries().any(|entry| entry.role() == FileRole::Page && has_block(entry.path()))
}

fn folders_of<'a>(files: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    files.map(paths::parent).collect()
}

/// Makes the new copies outlast a power cut before an old one goes. This is much quicker once all
/// are written than after each.
fn sync(root: &Root, copies: &[Change]) -> Result<()> {
    copies.par_iter().try_for_each(|Change { to, .. }| {
        // Only Windows needs a file to be writable for this.
        let file = File::options().read(true).write(cfg!(windows)).open(root.resolve(to)?);
        file.and_then(|file| file.sync_data()).map_err(|cause| Error::io(to, cause))
    })?;
    for folder in folders_of(copies.iter().map(|it| it.to.as_str())) {
        // Not every system lets a folder be synced.
        let _ = File::open(root.resolve(folder)?).and_then(|folder| folder.sync_all());
    }
    Ok(())
}

/// A run that is killed while writing a file leaves its draft beside it.
fn remove_drafts<'a>(root: &Root, files: impl Iterator<Item = &'a str>) {
    let folders = folders_of(files).into_iter().filter_map(|it| fs::read_dir(root.resolve(it).ok()?).ok());
    for entry in folders.flatten().flatten() {
        if is_draft(&entry.file_name().to_string_lossy()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A draft's name ends in six random letters and digits. Any other is the user's.
fn is_draft(name: &str) -> bool {
    name.strip_prefix(DRAFT_PREFIX)
        .is_some_and(|end| end.len() == 6 && end.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// Only in the archive: elsewhere, a tool may count on its folder being there.
fn remove_empty_folders<'a>(view: View, files: impl Iterator<Item = &'a str>) {
    let is_ours = |folder: &&str| {
        paths::is_within(folder, &view.config().index.archive) && view.roots().iter().all(|it| it != folder)
    };
    for folder in folders_of(files).into_iter().rev() {
        for folder in paths::ancestors(folder).take_while(is_ours) {
            // This fails unless the folder is empty.
            let _ = view.root().resolve(folder).map(fs::remove_dir);
        }
    }
}
