//! What `mv` and the archive share: moving files with every reference to them, and the pages.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::git;
use crate::base::paths::{self, RealPath};
use crate::base::root::Root;
use crate::document::FileRole;
use crate::document::generated::find_block;
use crate::edit::relink::{RelinkedFile, Relinker, relink_files};
use crate::edit::{Move, Plan};
use crate::index::{Project, View};
use crate::serve::pages::{self, Pages};

/// Keeps a command line short enough for every system.
const WORDS_PER_SEARCH: usize = 200;

/// The files whose references change when some files move.
pub(crate) struct Relocation<'a> {
    view: View<'a>,
    /// All that were read.
    surveyed: &'a [&'a str],
    pub files: Vec<RelinkedFile>,
    /// Those that a sparse checkout lacks, and that therefore cannot be rewritten.
    absent: Vec<RelinkedFile>,
}

/// A reference that a move would break, because it cannot be rewritten.
#[derive(Clone, Debug)]
pub struct StuckReference {
    /// The file or folder whose move would break it.
    pub moved: String,
    /// The file and the line where it stands; `None` if that file is private.
    pub place: Option<(String, usize)>,
}

/// Every file of the project whose references are kept true, private and archived ones too.
pub(crate) fn linking_files(view: View) -> Result<Vec<String>> {
    let entries = view
        .unrestricted()
        .entries()
        .filter(|entry| entry.packed_at().is_none());
    let documents = entries.filter(|entry| entry.is_entity() || paths::is_document(entry.path()));
    let mut files: Vec<String> = documents.map(|entry| entry.path().into()).collect();
    let beside_roots = view
        .files_beside_roots(None)?
        .into_iter()
        .map(|file| file.path);
    files.extend(beside_roots.filter(|path| paths::is_document(path)));
    files.sort();
    Ok(files)
}

impl<'a> Relocation<'a> {
    /// Reads the `surveyed` files, and changes nothing.
    pub fn survey(
        project: &Project,
        view: View<'a>,
        relinker: &Relinker,
        surveyed: &'a [&'a str],
    ) -> Result<Self> {
        let root = view.root();
        // A symbolic link's text is rewritten where it really lies.
        let is_plain = |path: &&str| !root.path().join(path).is_symlink();
        let plain: Vec<&str> = surveyed.par_iter().copied().filter(is_plain).collect();
        let mut files = relink_files(relinker, &plain, &project.on_progress)
            .map_err(|(path, error)| unreadable(view, &path, error))?;
        let mut seen = HashSet::default();
        files.retain(|file| root.real(&file.path).is_ok_and(|real| seen.insert(real)));
        Ok(Self {
            view,
            surveyed,
            files,
            absent: absent_linkers(root, relinker)?,
        })
    }

    /// The references that stand in the way.
    pub fn stuck(&self) -> Vec<StuckReference> {
        let mut stuck = Vec::new();
        let present = self
            .files
            .iter()
            .map(|file| (file, FORMAT.layout.foreign_pages.contains(&file.path)));
        for (file, is_read_only) in present.chain(self.absent.iter().map(|file| (file, true))) {
            for (line, moved) in file.stuck(is_read_only) {
                let place = self.may_name(file).then(|| (file.path.clone(), line));
                stuck.push(StuckReference {
                    moved: moved.into(),
                    place,
                });
            }
        }
        stuck
    }

    /// The files that stay where they are and whose references change, private ones aside.
    pub fn relinked(&self) -> impl Iterator<Item = String> {
        let staying = self.files.iter().filter(|file| file.path == file.new_path);
        staying
            .filter(|file| self.may_name(file))
            .map(|file| file.path.clone())
    }

    /// Adds the rewritten files to `plan`. Those that move must be renamed after this.
    pub fn add_edits_to(&self, plan: &mut Plan) -> Result<()> {
        self.surveyed.iter().for_each(|file| plan.sweep_near(file));
        self.files
            .iter()
            .try_for_each(|file| plan.replace(&file.path, Some(&file.before), Some(&file.after())))
    }

    fn may_name(&self, file: &RelinkedFile) -> bool {
        self.view.hides_file(&file.path, file.text()).is_none()
    }
}

/// The documents outside a sparse checkout that refer to what moves, as git's index has them.
fn absent_linkers(root: &Root, relinker: &Relinker) -> Result<Vec<RelinkedFile>> {
    let absent = git::Absent::of(root);
    if !absent.may_hold_documents_in("") {
        return Ok(Vec::new());
    }
    // Any reference to a file holds its name, or that name's first word if it has escapes.
    let first_word = |path| {
        paths::stem(path)
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .next()
    };
    let words: BTreeSet<&str> = relinker.moved_paths().filter_map(first_word).collect();
    let mut candidates = BTreeSet::new();
    for words in Vec::from_iter(words).chunks(WORDS_PER_SEARCH) {
        let mut search = vec!["grep", "--cached", "--no-full-name", "--no-color", "-lziF"];
        search.extend(words.iter().flat_map(|word| ["-e", word]));
        // With no match, git fails too.
        candidates.extend(git::listed(root, &search).unwrap_or_default());
    }
    let mut linkers = Vec::new();
    for path in candidates
        .iter()
        .filter(|path| paths::is_document(path) && absent.may_hold(path))
    {
        let text = git::line(root, &["cat-file", "blob", &format!(":./{path}")])?;
        linkers.extend(RelinkedFile::new(relinker, path, text.into()));
    }
    Ok(linkers)
}

fn unreadable(view: View, path: &str, error: Error) -> Error {
    let named = match view.hides_path(path) {
        None => error,
        Some(reason) => Error::new(
            error.kind(),
            format!("a document that is {reason} cannot be read"),
        ),
    };
    named.with_hint(
        "it may link to what is to move, so nothing was moved; make it readable, or exclude it",
    )
}

/// `files` without the copies that a killed run has left where the `moves` lead.
pub(crate) fn without_copies<'f>(files: &'f [String], moves: &[Move]) -> Vec<&'f str> {
    let destinations: HashSet<&str> = moves.iter().map(|step| step.to.as_str()).collect();
    files
        .iter()
        .map(String::as_str)
        .filter(|path| !destinations.contains(path))
        .collect()
}

/// The index pages that were written or removed, and the faults of those that could not be.
#[derive(Default)]
pub(crate) struct RefreshedPages {
    pub written: Vec<String>,
    pub problems: Vec<Diagnostic>,
}

/// Brings the pages up to date after a move. A project that had none `before` gets none.
pub(crate) fn commit_and_refresh_pages(
    project: &Project,
    before: View,
    plan: &Plan,
) -> Result<RefreshedPages> {
    let has_block = |path| {
        before
            .root()
            .read(path)
            .is_ok_and(|text| matches!(find_block(&text), Ok(Some(_))))
    };
    let has_pages = before
        .entries()
        .any(|entry| entry.role() == FileRole::Page && has_block(entry.path()));
    plan.commit_with_progress(&project.on_progress)?;
    if !has_pages && before.config().index.map.is_empty() {
        return Ok(RefreshedPages::default());
    }
    let mut report = pages::run(project.snapshot()?.view(), Pages::Write)?;
    report
        .problems
        .retain(|problem| problem.rule == Rule::UnwritableIndex);
    Ok(RefreshedPages {
        written: report.written,
        problems: report.problems,
    })
}

/// Each symbolic link of the project, with where it leads. A sweep counts a linked file once, under
/// its own name, and so does not tell of the link.
pub(crate) fn symbolic_links(root: &Root) -> HashMap<String, RealPath> {
    let mut walk = ignore::WalkBuilder::new(root.path());
    walk.hidden(false)
        .parents(false)
        .git_global(false)
        .require_git(false);
    walk.filter_entry(|entry| {
        FORMAT
            .layout
            .skipped_names
            .iter()
            .all(|name| entry.file_name() != name.as_str())
    });
    let links = walk
        .build()
        .flatten()
        .filter(ignore::DirEntry::path_is_symlink);
    let follow = |path: String| root.real(&path).ok().map(|target| (path, target));
    links
        .filter_map(|link| follow(root.strip(link.path())?))
        .collect()
}
