//! The parallel walk behind a sweep.
//!
//! It uses `std::fs`, which stats relative to the open folder and gives the change time that
//! stamps need. walkdir offers one or the other.

use std::fs::{self, DirEntry, FileType, Metadata};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use ignore::gitignore::Gitignore;
use rayon::Scope;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ignores::{IGNORE_FILES, Ignores};
use super::{Found, Sweep, Tree, is_archive_manifest, stamp};
use crate::base::config::FORMAT;
use crate::base::{limits, paths};
use crate::document::{FileRole, packed};

/// Large folders are shared between threads in batches of this many entries.
const BATCH: usize = 256;

pub struct Walk<'a> {
    sweep: Sweep<'a>,
    roots: &'a [String],
    excluded: Gitignore,
    now: SystemTime,
    files: Mutex<Vec<Vec<Found>>>,
    links: Mutex<Vec<(String, Place)>>,
}

/// What a folder inherits from those above it.
#[derive(Clone, Default)]
struct Place {
    ignores: Ignores,
    depth: usize,
    skill: Option<Skill>,
    is_private: bool,
}

/// The `SKILL.md` that a folder belongs to.
#[derive(Clone)]
struct Skill {
    path: Arc<str>,
    metadata: Metadata,
}

/// A name in a folder.
struct Item {
    path: String,
    kind: FileType,
    entry: Option<DirEntry>,
}

impl<'a> Walk<'a> {
    pub fn new(sweep: Sweep<'a>, roots: &'a [String], excluded: Gitignore, now: SystemTime) -> Self {
        Self { sweep, roots, excluded, now, files: Mutex::default(), links: Mutex::default() }
    }

    pub fn run(self, focus: Option<&[&str]>) -> Tree {
        let root = self.sweep.root;
        let mut tops = if self.roots.is_empty() { vec![String::new()] } else { self.roots.to_vec() };
        tops.sort();
        tops.dedup();
        let mut covered: Vec<String> = Vec::new();
        rayon::in_place_scope(|scope| {
            for top in &tops {
                let place = Place { ignores: Ignores::above(root, top), ..Place::default() };
                match root.real(top).map(String::from) {
                    _ if covered.iter().any(|outer| paths::is_within(top, outer)) => {}
                    Ok(real) if real == *top => {
                        covered.push(real);
                        self.folder(scope, top, place, focus);
                    }
                    _ => self.links.lock().unwrap().push((top.clone(), place)),
                }
            }
        });
        let has_links = self.follow_links(covered);
        Tree { files: self.files.into_inner().unwrap(), roots: self.roots.to_vec(), has_links }
    }

    /// Follows, in a fixed order, each link to a part of the project that is not yet `covered`.
    fn follow_links(&self, mut covered: Vec<String>) -> bool {
        let (root, unlinked) = (self.sweep.root, covered.len());
        let mut may_appear = false;
        loop {
            let mut links = std::mem::take(&mut *self.links.lock().unwrap());
            if links.is_empty() {
                return may_appear || covered.len() > unlinked;
            }
            links.sort_by(|a, b| a.0.cmp(&b.0));
            for (path, mut place) in links {
                let target = root.path().join(&path);
                let role = self.role(&path, &place).filter(|_| !target.is_dir());
                let real = match root.real(&path).map(String::from) {
                    Ok(real) if covered.iter().any(|outer| paths::is_within(&real, outer)) => continue,
                    Ok(real)
                        if target.is_dir() && covered.iter().any(|inner| paths::is_within(inner, &real)) =>
                    {
                        continue;
                    }
                    Ok(real) => real,
                    Err(_) if role.is_none() && !target.is_dir() => continue,
                    Err(_) => {
                        may_appear |= !target.exists();
                        let cause =
                            if target.exists() { "leads outside the project" } else { "leads nowhere" };
                        self.keep(vec![faulty(path, format!("the link {cause}"))]);
                        continue;
                    }
                };
                place.is_private |= paths::is_private(&paths::join(&real, "file"));
                if target.is_dir() {
                    rayon::in_place_scope(|scope| self.folder(scope, &path, place, None));
                } else if let Some(role) = role.filter(|_| target.is_file() && paths::is_markdown(&real)) {
                    self.keep(Vec::from_iter(self.file(path, role, fs::metadata(target), &place)));
                }
                covered.push(real);
            }
        }
    }

    fn folder<'s>(&'s self, scope: &Scope<'s>, path: &str, mut place: Place, focus: Option<&'s [&'s str]>) {
        let focus = focus.filter(|changed| !changed.iter().any(|it| paths::is_within(path, it)));
        let mut items = match self.list(path, place.depth, focus) {
            Ok(items) => items,
            Err(cause) if is_gone(&cause) => return,
            Err(cause) => {
                return self.keep(vec![faulty(path.into(), format!("cannot read the folder: {cause}"))]);
            }
        };
        let has = |wanted: &dyn Fn(&str) -> bool| items.iter().any(|item| wanted(paths::name(&item.path)));
        if place.depth > 0 && has(&|name| name == ".git") && self.is_worktree(path) {
            return;
        }
        if has(&|name| IGNORE_FILES.contains(&name)) {
            place.ignores.enter(self.sweep.root, path);
        }
        if place.skill.is_none() && !path.is_empty() {
            place.skill = items
                .iter()
                .filter(|item| FileRole::of(&item.path) == FileRole::Skill)
                .min_by_key(|item| &item.path)
                .and_then(|item| {
                    let metadata = self.sweep.root.path().join(&item.path).metadata().ok()?;
                    Some(Skill { path: item.path.as_str().into(), metadata })
                });
        }
        place.depth += 1;
        if let Some(changed) = focus {
            let is_on_the_way = |path: &str| changed.iter().any(|it| paths::is_within(it, path));
            items.retain(|item| is_on_the_way(&item.path));
        }
        while items.len() > BATCH {
            let (batch, place) = (items.split_off(items.len() - BATCH), place.clone());
            scope.spawn(move |scope| self.items(scope, batch, &place, focus));
        }
        self.items(scope, items, &place, focus);
    }

    /// A folder's entries. With a focus, only those that lead to it or decide how it is read.
    fn list(&self, folder: &str, depth: usize, focus: Option<&[&str]>) -> io::Result<Vec<Item>> {
        if depth > limits::FOLDER_DEPTH {
            return Err(io::Error::other(format!(
                "it lies deeper than the limit of {}",
                limits::FOLDER_DEPTH
            )));
        }
        let absolute = self.sweep.root.path().join(folder);
        if let Some(changed) = focus {
            let next = changed.iter().filter_map(|path| paths::below(path, folder)?.split('/').next());
            let mut names: Vec<&str> = next
                .chain(IGNORE_FILES)
                .chain([".git", "SKILL.md", "skill.md", "Skill.md", "SKILL.MD"])
                .collect();
            names.sort_unstable();
            names.dedup();
            let item = |name: &str| {
                let kind = absolute.join(name).symlink_metadata().ok()?.file_type();
                Some(Item { path: paths::join(folder, name), kind, entry: None })
            };
            return Ok(names.into_iter().filter_map(item).collect());
        }
        (self.sweep.on_folder)(folder);
        let mut items = Vec::new();
        for entry in fs::read_dir(absolute)? {
            let entry = entry?;
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let path = paths::join(folder, &name.to_string_lossy());
            if name.to_str().is_some_and(|name| !name.contains('\\')) {
                items.push(Item { path, kind, entry: Some(entry) });
            } else if kind.is_dir() || paths::is_markdown(&path) {
                self.keep(vec![faulty(path, "the name is not valid UTF-8, or holds a backslash".into())]);
            }
        }
        Ok(items)
    }

    fn items<'s>(&'s self, scope: &Scope<'s>, items: Vec<Item>, place: &Place, focus: Option<&'s [&'s str]>) {
        let mut files = Vec::with_capacity(items.len());
        for Item { path, kind, entry } in items {
            if kind.is_file() {
                if let Some(role) = self.role(&path, place).filter(|_| !self.is_left_out(&path, false, place))
                {
                    let metadata = entry.map_or_else(
                        || self.sweep.root.path().join(&path).symlink_metadata(),
                        |it| it.metadata(),
                    );
                    files.extend(self.file(path, role, metadata, place));
                }
                continue;
            }
            let mut place = place.clone();
            // A tree's private folders are kept out of git, yet are part of the tree.
            let is_in_tree = !self.roots.is_empty() || paths::is_within(&path, &FORMAT.layout.tree);
            if is_in_tree && paths::name(&path).eq_ignore_ascii_case("private") {
                place.ignores = Ignores::default();
            }
            if self.is_left_out(&path, kind.is_dir(), &place)
                || FORMAT.layout.skipped.contains(&path) && self.is_mirror(&path)
            {
                continue;
            }
            if kind.is_dir() {
                scope.spawn(move |scope| self.folder(scope, &path, place, focus));
            } else if kind.is_symlink() {
                self.links.lock().unwrap().push((path, place));
            }
        }
        self.keep(files);
    }

    /// `None` for a file that is not indexed.
    fn role(&self, path: &str, place: &Place) -> Option<FileRole> {
        if let Some(skill) = &place.skill {
            let is_skill = *skill.path == *path;
            return (!paths::name(path).starts_with('.')).then_some(if is_skill {
                FileRole::Skill
            } else {
                FileRole::Resource
            });
        }
        let is_data = || paths::is_yaml(path) || is_archive_manifest(path);
        (paths::is_markdown(path) || (!self.roots.is_empty() && is_data())).then(|| FileRole::of(path))
    }

    fn is_left_out(&self, path: &str, is_folder: bool, place: &Place) -> bool {
        let name = paths::name(path);
        FORMAT.layout.skipped_names.iter().any(|skipped| skipped == name)
            || self.excluded.matched(path, is_folder).is_ignore()
            || place.ignores.hides(path, is_folder)
    }

    /// Outside processkit, `context/templates/` holds somebody's own templates. Its mirror has a
    /// folder for each source, and never a document at the top.
    fn is_mirror(&self, path: &str) -> bool {
        let entries = fs::read_dir(self.sweep.root.path().join(path)).into_iter().flatten().flatten();
        let names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
        (self.sweep.on_folder)(path);
        paths::name(path).starts_with('.')
            || names.iter().any(|name| name == "processkit")
            || !names.iter().any(|name| paths::is_markdown(name))
    }

    /// Another checkout of this repository has its own index.
    fn is_worktree(&self, folder: &str) -> bool {
        let pointer = self.sweep.root.path().join(folder).join(".git");
        pointer.symlink_metadata().is_ok_and(|it| it.is_file())
            && fs::read_to_string(pointer).is_ok_and(|text| text.contains("/worktrees/"))
    }

    /// `None` if the file has vanished.
    fn file(
        &self,
        path: String,
        role: FileRole,
        metadata: io::Result<Metadata>,
        place: &Place,
    ) -> Option<Found> {
        let metadata = match metadata {
            Ok(metadata) => metadata,
            Err(cause) => return (!is_gone(&cause)).then(|| faulty(path, cause.to_string())),
        };
        let seed = role as u64 | u64::from(place.is_private) << 8;
        let mut stamp = stamp::stamp(&metadata, xxh3_64_with_seed(path.as_bytes(), seed));
        if is_archive_manifest(&path)
            && let Ok(tarball) = self.sweep.root.path().join(packed::tarball_of(&path)).metadata()
        {
            stamp = stamp::stamp(&tarball, stamp);
        }
        let skill = place.skill.as_ref().filter(|_| role == FileRole::Resource);
        stamp = skill.map_or(stamp, |skill| stamp::stamp(&skill.metadata, stamp));
        let is_racy =
            skill.iter().map(|it| &it.metadata).chain([&metadata]).any(|it| stamp::is_racy(it, self.now));
        let skill = skill.map(|skill| skill.path.clone());
        Some(Found {
            path,
            role,
            stamp,
            bytes: metadata.len(),
            is_racy,
            is_private: place.is_private,
            skill,
            fault: None,
        })
    }

    fn keep(&self, files: Vec<Found>) {
        if !files.is_empty() {
            self.files.lock().unwrap().push(files);
        }
    }
}

fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn faulty(path: String, cause: String) -> Found {
    let stamp = xxh3_64_with_seed(format!("{path}: {cause}").as_bytes(), 0);
    Found {
        path,
        role: FileRole::Document,
        stamp,
        bytes: 0,
        is_racy: false,
        is_private: false,
        skill: None,
        fault: Some(cause.into()),
    }
}
