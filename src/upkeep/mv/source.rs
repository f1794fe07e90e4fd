//! Works out which files a request moves, and where to.

use std::fs;
use std::path::{Component, Path};

use super::MvRequest;
use crate::base::error::{Error, Result};
use crate::base::root::{CACHE_FOLDER, DRAFT_PREFIX, Root};
use crate::base::{git, paths};
use crate::document::FileRole;
use crate::edit::{Move, Plan};
use crate::find::names;
use crate::index::View;
use crate::upkeep::{groom, relocation};

/// A file, or a folder with all that it holds. Its paths pass through no symbolic link.
pub struct Source {
    pub whole: Move,
    /// Every file and symbolic link, in order.
    pub files: Vec<Move>,
    /// Every folder, the top one included.
    pub folders: Vec<Move>,
}

impl Source {
    pub fn find(view: View, request: &MvRequest) -> Result<Self> {
        let root = view.root();
        let (folder, from) = find_origin(view, request)?;
        let to = from_folder(root, folder, &request.to)?;
        let as_named = Self::listed(
            root,
            Move {
                from: from.clone(),
                to: to.clone(),
            },
        )?;
        let is_folder = request.to.ends_with(['/', '\\']) || root.path().join(&to).is_dir();
        // With a closing slash, a folder is still renamed if the new name is free.
        let renames_folder = !as_named.folders.is_empty() && !root.exists(&to);
        if !is_folder || renames_folder || from == to || as_named.was_begun(root) {
            return Ok(as_named);
        }
        let to = paths::join(&root.real(&to)?, paths::name(&from));
        Self::listed(root, Move { from, to })
    }

    fn listed(root: &Root, whole: Move) -> Result<Self> {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        let walk = walkdir::WalkDir::new(root.path().join(&whole.from)).follow_root_links(false);
        for entry in walk.sort_by_file_name() {
            let entry = entry.map_err(|cause| Error::io(&whole.from, cause.into()))?;
            let from = root.strip(entry.path());
            let from = from.ok_or_else(|| {
                Error::invalid(format!(
                    "{} has a name that is not UTF-8",
                    entry.path().display()
                ))
            })?;
            if paths::name(&from) == ".git" {
                return Err(Error::invalid(format!(
                    "{} is a git repository",
                    paths::parent(&from)
                ))
                .with_hint("move a submodule with `git mv`"));
            }
            let step = Move {
                to: [&whole.to, &from[whole.from.len()..]].concat(),
                from,
            };
            if entry.file_type().is_dir() {
                folders.push(step);
            } else if !paths::name(&step.from).starts_with(DRAFT_PREFIX) {
                files.push(step);
            }
        }
        Ok(Self {
            whole,
            files,
            folders,
        })
    }

    /// Whether the folder at the destination is what a killed run has made: it holds copies and
    /// nothing else, or a copy of each file that is left. The plan compares their bytes.
    fn was_begun(&self, root: &Root) -> bool {
        let metadata = |step: &Move| root.path().join(&step.to).symlink_metadata().ok();
        let copies: Vec<fs::Metadata> = self.files.iter().filter_map(metadata).collect();
        if self.folders.is_empty() || copies.iter().all(|copy| copy.len() == 0) {
            return false;
        }
        let is_file = |entry: &walkdir::DirEntry| {
            !entry.file_type().is_dir()
                && !entry
                    .file_name()
                    .to_string_lossy()
                    .starts_with(DRAFT_PREFIX)
        };
        let present = walkdir::WalkDir::new(root.path().join(&self.whole.to))
            .into_iter()
            .flatten();
        copies.len() == self.files.len() || copies.len() == present.filter(is_file).count()
    }

    pub fn expect_movable(&self, view: View) -> Result<()> {
        let Move { from, to } = &self.whole;
        if from == to {
            return Err(Error::invalid(format!("{from} is there already")));
        }
        if paths::is_within(to, from) {
            return Err(Error::invalid(format!("{from} cannot move into itself")));
        }
        if [from, to]
            .iter()
            .any(|path| paths::is_within(path, CACHE_FOLDER))
        {
            return Err(Error::invalid(format!(
                "{CACHE_FOLDER} is the cache, which may be deleted at any time"
            )));
        }
        if !self.folders.is_empty() && git::Absent::of(view.root()).may_hold(from) {
            return Err(Error::invalid(format!(
                "this checkout lacks some of the files in {from}"
            )));
        }
        groom::expect_nothing_archived_within(view, from)?;
        self.expect_whole_symbolic_links(view.root())
    }

    fn expect_whole_symbolic_links(&self, root: &Root) -> Result<()> {
        let top = &self.whole.from;
        let leads_in = |(link, target): &(String, paths::RealPath)| {
            !paths::is_within(link, top) && paths::is_within(target, top)
        };
        let from_outside = relocation::symbolic_links(root)
            .into_iter()
            .filter(leads_in)
            .map(|(link, _)| link);
        let from_inside = self
            .files
            .iter()
            .filter(|step| self.breaks_link(root, step))
            .map(|step| step.from.clone());
        match from_outside.chain(from_inside).min() {
            Some(link) => Err(
                Error::invalid(format!("the symbolic link {link} would break"))
                    .with_hint("remove the link, and make it again after the move"),
            ),
            None => Ok(()),
        }
    }

    /// Whether the file that takes `step` is a symbolic link that would lead elsewhere.
    fn breaks_link(&self, root: &Root, step: &Move) -> bool {
        let Ok(written) = fs::read_link(root.path().join(&step.from)) else {
            return false;
        };
        let target_from = |link: &str| {
            let mut target = root.path().join(paths::parent(link));
            for part in written.components() {
                if part == Component::ParentDir {
                    _ = target.pop()
                } else {
                    target.push(part)
                }
            }
            target
        };
        let (before, after) = (target_from(&step.from), target_from(&step.to));
        match before.strip_prefix(root.path().join(&self.whole.from)) {
            Ok(inside) => after != root.path().join(&self.whole.to).join(inside),
            Err(_) => after != before,
        }
    }

    pub fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.folders
            .iter()
            .for_each(|folder| plan.remove_folder_if_empty(&folder.from));
        self.files
            .iter()
            .try_for_each(|file| plan.rename(&file.from, &file.to))?;
        self.folders
            .iter()
            .try_for_each(|folder| plan.create_folder(&folder.to))
    }
}

/// The path of what is to move, after the folder from which the request's paths start. That is the
/// root if only a path from there exists, as in the answers of other commands.
fn find_origin<'r>(view: View, request: &'r MvRequest) -> Result<(&'r str, String)> {
    let root = view.root();
    for folder in [request.folder.as_str(), ""] {
        match from_folder(root, folder, &request.from) {
            Ok(path) if path.is_empty() => {
                return Err(Error::invalid("the project's root cannot move"));
            }
            Ok(path) if root.path().join(&path).symlink_metadata().is_ok() => {
                return Ok((folder, path));
            }
            Err(error) if folder == request.folder => return Err(error),
            _ => {}
        }
    }
    // A mistyped path must not move some other document.
    if request.from.contains('/') || paths::is_document(&request.from) {
        return Err(Error::io(
            &request.from,
            std::io::ErrorKind::NotFound.into(),
        ));
    }
    let entry = names::resolve(view, &request.from)?;
    let is_skill = entry.role() == FileRole::Skill;
    let path = if is_skill {
        paths::parent(entry.path())
    } else {
        entry.path()
    };
    Ok((&request.folder, from_folder(root, "", path)?))
}

/// The project path of `typed`, with the links among its folders followed.
fn from_folder(root: &Root, folder: &str, typed: &str) -> Result<String> {
    let is_absolute = Path::new(typed).has_root();
    let path = root.relative(&if is_absolute {
        typed.into()
    } else {
        paths::join(folder, typed)
    })?;
    Ok(paths::join(
        &root.real(paths::parent(&path))?,
        paths::name(&path),
    ))
}
