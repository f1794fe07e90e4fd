//! The parallel walk behind a sweep: first the tree, then the rest of the project.
//!
//! It uses `std::fs`, which stats relative to the open folder and gives the change time that
//! stamps need. walkdir offers one or the other.

use std::fs::{self, DirEntry, FileType, Metadata};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use ignore::gitignore::Gitignore;
use rayon::Scope;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ignores::{Ignores, RULE_SOURCES, Rules};
use super::links::{Covered, Detour};
use super::skills::{SKILL_FILES, SkillFile};
use super::state_files::{self, StateFiles};
use super::{Found, Sweep, Swept, is_archive_manifest, is_refused_name, stamp};
use crate::base::config::FORMAT;
use crate::base::git::Repository;
use crate::base::{limits, paths};
use crate::document::FileRole;
use crate::document::packed;

/// Large folders are shared between threads in batches of this many entries.
const BATCH: usize = 256;

/// The only files and folders that are of interest, if not all are.
type Focus<'a> = Option<&'a [&'a str]>;

pub struct Walk<'a> {
    pub sweep: Sweep<'a>,
    pub ignores: Ignores<'a>,
    pub covered: Covered,
    /// The symbolic links that were met, and are yet to be followed.
    pub links: Mutex<Vec<(String, Place)>>,
    needs_full_sweeps: AtomicBool,
    excluded: Gitignore,
    now: SystemTime,
    files: Mutex<Vec<Vec<Found>>>,
}

/// What a folder inherits from those above it.
#[derive(Clone)]
pub struct Place {
    pub region: Region,
    rules: Rules,
    depth: usize,
    /// The `SKILL.md` of the outermost skill, whose resources the other files are.
    skill: Option<Arc<str>>,
    /// Every skill that the folder lies in, by its own path or behind a link.
    pub enclosing_skills: Vec<SkillFile>,
    state_files: Option<Arc<StateFiles>>,
    pub detour: Option<Detour>,
    pub is_private: bool,
}

/// A part of the project, by what is indexed in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// `context/` or a configured root: documents, skills and processkit's data files.
    Tree,
    /// The rest of the project: documents and skills.
    Rest,
    /// The rest of a project with configured roots: skills, and what agent hosts read.
    BesideRoots,
}

/// A name in a folder.
struct Item {
    path: String,
    kind: FileType,
    entry: Option<DirEntry>,
}

impl<'a> Walk<'a> {
    pub fn new(sweep: Sweep<'a>, excluded: Gitignore) -> Self {
        Self {
            sweep,
            ignores: Ignores::observed(sweep.root, sweep.cache, sweep.observer),
            covered: Covered::default(),
            links: Mutex::default(),
            needs_full_sweeps: AtomicBool::new(false),
            excluded,
            now: SystemTime::now(),
            files: Mutex::default(),
        }
    }

    pub fn run(mut self, focus: Focus) -> Swept {
        // The tree goes first, so that what it links to is indexed as a part of it.
        let configured = &self.sweep.config.index.roots;
        let mut tops = self.sweep.config.index.tree_folders().to_vec();
        tops.sort();
        for top in &tops {
            self.walk_tree(top, focus);
        }
        self.follow_links();
        self.finish(
            if configured.is_empty() {
                Region::Rest
            } else {
                Region::BesideRoots
            },
            focus,
        )
    }

    /// Walks all that has not been walked yet, as a `region`.
    pub fn finish(mut self, region: Region, focus: Focus) -> Swept {
        if !self.covered.contains("") {
            self.walk("", Place::new(region, self.ignores.rules_in("")), focus);
            self.follow_links();
        }
        Swept {
            needs_full_sweeps: self.needs_full_sweeps.into_inner()
                || self.ignores.depend_on_contents(),
            files: self
                .files
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
        }
    }

    fn walk_tree(&mut self, top: &str, focus: Focus) {
        let root = self.sweep.root;
        if self.covered.contains(top) || root.path().join(top).symlink_metadata().is_err() {
            return;
        }
        let rules = if top.is_empty() {
            self.ignores.rules_in("")
        } else {
            self.ignores.rules_for_tree(top)
        };
        let place = Place {
            enclosing_skills: SkillFile::above(root, top).collect(),
            ..Place::new(Region::Tree, rules)
        };
        if root.real(top).is_ok_and(|real| *real == *top) {
            self.walk(top, place, focus);
            self.covered.insert(top.into());
        } else {
            self.defer_link(top.into(), place);
        }
    }

    pub fn walk(&self, folder: &str, place: Place, focus: Focus) {
        rayon::in_place_scope(|scope| self.folder(scope, folder, place, focus));
    }

    fn folder<'s>(&'s self, scope: &Scope<'s>, path: &str, mut place: Place, focus: Focus<'s>) {
        let focus =
            focus.filter(|changed| !changed.iter().any(|outer| paths::is_within(path, outer)));
        let mut items = match self.list(path, &place, focus) {
            Ok(items) => items,
            Err(cause) if is_gone(&cause) => return,
            Err(cause) => {
                return self.report(
                    path.into(),
                    &place,
                    format!("cannot read the folder: {cause}"),
                );
            }
        };
        // The root's own rules are known from the start, and it is no skill.
        if !path.is_empty() && !self.enter(path, &items, &mut place) {
            return;
        }
        let files = items.iter().map(|item| item.path.as_str());
        place.state_files = StateFiles::among(self.sweep.root, files, place.state_files.as_deref());
        place.depth += 1;
        if let Some(changed) = focus {
            items.retain(|item| {
                changed
                    .iter()
                    .any(|inner| paths::is_within(inner, &item.path))
            });
        }
        while items.len() > BATCH {
            let (batch, place) = (items.split_off(items.len() - BATCH), place.clone());
            scope.spawn(move |scope| self.items(scope, batch, &place, focus));
        }
        self.items(scope, items, &place, focus);
    }

    /// Adds to `place` what the folder's own `items` say. `false` if the folder is to be skipped.
    fn enter(&self, folder: &str, items: &[Item], place: &mut Place) -> bool {
        let root = self.sweep.root;
        if items
            .iter()
            .any(|item| RULE_SOURCES.contains(&paths::name(&item.path)))
        {
            // Another checkout of this repository has its own index.
            let repository = Repository::at(&root.path().join(folder));
            if place.depth > 0
                && repository.is_some_and(|repository| repository.is_linked_worktree())
            {
                return false;
            }
            self.ignores.enter(&mut place.rules, folder);
        }
        let skill_files = items
            .iter()
            .map(|item| &item.path)
            .filter(|path| FileRole::of(path) == FileRole::Skill);
        let Some(skill) = skill_files.min().and_then(|path| SkillFile::at(root, path)) else {
            return true;
        };
        place.skill.get_or_insert_with(|| skill.path.clone());
        place.enclosing_skills.push(skill);
        // Beside the roots, every skill is found under its own name.
        place.region != Region::BesideRoots || place.detour.is_none()
    }

    /// A folder's entries. With a focus, only those that lead to it or decide how it is read.
    fn list(&self, folder: &str, place: &Place, focus: Focus) -> io::Result<Vec<Item>> {
        if place.depth > limits::FOLDER_DEPTH {
            let cause = format!("it lies deeper than the limit of {}", limits::FOLDER_DEPTH);
            return Err(io::Error::other(cause));
        }
        if let Some(changed) = focus {
            return Ok(self.list_toward(folder, changed));
        }
        self.sweep.observer.folder(folder);
        let mut items = Vec::new();
        for entry in fs::read_dir(self.sweep.root.path().join(folder))? {
            let entry = entry?;
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else {
                continue;
            };
            let path = paths::join(folder, &name.to_string_lossy());
            if name.to_str().is_some_and(|name| !is_refused_name(name)) {
                items.push(Item {
                    path,
                    kind,
                    entry: Some(entry),
                });
            } else if kind.is_dir() || place.role_of(&path).is_some() {
                self.refuse_name(&path, kind.is_dir(), place);
            }
        }
        Ok(items)
    }

    fn refuse_name(&self, path: &str, is_folder: bool, place: &Place) {
        let is_ignored = if is_folder {
            self.ignores.is_ignored_folder(path)
        } else {
            self.ignores.is_ignored(path)
        };
        if is_ignored || self.is_skipped(path, is_folder, place) {
            return;
        }
        // A focus cannot name the file.
        self.require_full_sweeps();
        let escape = |character: char| {
            if character.is_control() {
                character.escape_default().to_string()
            } else {
                character.to_string()
            }
        };
        let cause = "the name is not valid UTF-8, or holds a backslash or a control character";
        self.report(path.chars().map(escape).collect(), place, cause.into());
    }

    fn list_toward(&self, folder: &str, changed: &[&str]) -> Vec<Item> {
        let next_steps = changed
            .iter()
            .filter_map(|path| paths::below(path, folder)?.split('/').next());
        let mut names: Vec<&str> = next_steps.collect();
        let state_files: Vec<String> = state_files::possible_names(&names).collect();
        names.extend(
            state_files
                .iter()
                .map(String::as_str)
                .chain(RULE_SOURCES)
                .chain(SKILL_FILES),
        );
        names.sort_unstable();
        names.dedup();
        let item = |name: &str| {
            let path = paths::join(folder, name);
            let kind = self
                .sweep
                .root
                .path()
                .join(&path)
                .symlink_metadata()
                .ok()?
                .file_type();
            Some(Item {
                path,
                kind,
                entry: None,
            })
        };
        names.into_iter().filter_map(item).collect()
    }

    fn items<'s>(&'s self, scope: &Scope<'s>, items: Vec<Item>, place: &Place, focus: Focus<'s>) {
        let mut files = Vec::new();
        for item in items {
            if item.kind.is_file() {
                files.extend(self.regular_file(item, place));
            } else if let Some(inner) = self.place_of(&item, place) {
                if item.kind.is_dir() {
                    scope.spawn(move |scope| self.folder(scope, &item.path, inner, focus));
                } else if item.kind.is_symlink() {
                    self.defer_link(item.path, inner);
                }
            }
        }
        self.keep(files);
    }

    fn regular_file(&self, Item { path, entry, .. }: Item, place: &Place) -> Option<Found> {
        let Some(role) = place.role_of(&path) else {
            let is_counted = place.region != Region::BesideRoots
                && FORMAT.layout.unread_extension(&path).is_some()
                && !self.is_left_out(&path, place);
            return is_counted.then(|| Found {
                is_private: place.is_private,
                ..Found::unread(path)
            });
        };
        if self.is_left_out(&path, place) {
            return None;
        }
        self.sweep.observer.file(&path);
        let metadata = match entry {
            Some(entry) => entry.metadata(),
            None => self.sweep.root.path().join(&path).symlink_metadata(),
        };
        self.stamped(path, role, metadata, place)
    }

    /// What a folder or a link inherits. `None` if it is left out.
    fn place_of(&self, Item { path, kind, .. }: &Item, outer: &Place) -> Option<Place> {
        if self.is_skipped(path, kind.is_dir(), outer)
            || (FORMAT.layout.skipped.contains(path) && self.is_mirror(path))
        {
            return None;
        }
        // A tree's private folders are kept out of git, yet are part of the tree.
        let is_spared =
            outer.region == Region::Tree && paths::name(path).eq_ignore_ascii_case("private");
        let rules = if is_spared {
            self.ignores.sparing(outer.rules.clone(), path)
        } else if kind.is_dir() {
            let is_really_ignored = outer
                .path_to_check(path)
                .is_some_and(|real| self.ignores.is_ignored_folder(&real));
            Some(self.ignores.descend(&outer.rules, path))
                .filter(|rules| !rules.hides_everything() && !is_really_ignored)?
        } else if self.is_left_out(path, outer) {
            return None;
        } else {
            // For git a link is a file, so what lies behind a tracked one is not ignored with it.
            self.ignores.sparing(outer.rules.clone(), path)
        };
        Some(Place {
            rules,
            skill: outer.skill.clone(),
            enclosing_skills: outer.enclosing_skills.clone(),
            state_files: outer.state_files.clone(),
            detour: outer.detour.clone().map(|detour| Detour {
                is_spared: detour.is_spared || is_spared,
                ..detour
            }),
            ..*outer
        })
    }

    /// Whether the file `path` is skipped or ignored.
    fn is_left_out(&self, path: &str, place: &Place) -> bool {
        self.is_skipped(path, false, place)
            || self.ignores.hides(&place.rules, path)
            || place
                .path_to_check(path)
                .is_some_and(|real| self.ignores.is_ignored(&real))
    }

    fn is_skipped(&self, path: &str, is_folder: bool, place: &Place) -> bool {
        let name = paths::name(path);
        FORMAT
            .layout
            .skipped_names
            .iter()
            .any(|skipped| skipped == name)
            || self.excluded.matched(path, is_folder).is_ignore()
            || (place.region != Region::Tree && self.covered.has_exactly(path))
    }

    /// Outside processkit, `context/templates/` holds somebody's own templates. Its mirror has a
    /// folder for each source, and never a document at the top.
    fn is_mirror(&self, path: &str) -> bool {
        self.sweep.observer.folder(path);
        let entries = fs::read_dir(self.sweep.root.path().join(path))
            .into_iter()
            .flatten()
            .flatten();
        let names: Vec<String> = entries
            .map(|entry| entry.file_name().to_string_lossy().into())
            .collect();
        paths::name(path).starts_with('.')
            || names.iter().any(|name| name == "processkit")
            || !names.iter().any(|name| paths::is_markdown(name))
    }

    /// `None` if the file has vanished.
    pub fn stamped(
        &self,
        path: String,
        role: FileRole,
        metadata: io::Result<Metadata>,
        place: &Place,
    ) -> Option<Found> {
        let metadata = match metadata {
            Ok(metadata) => metadata,
            Err(cause) => {
                return (!is_gone(&cause)).then(|| Found::faulty(path, cause.to_string()));
            }
        };
        let real_path = place
            .detour
            .as_ref()
            .and_then(|detour| detour.real_path(&path));
        let seed = xxh3_64_with_seed(path.as_bytes(), role as u64);
        let seed = real_path
            .as_ref()
            .map_or(seed, |real| xxh3_64_with_seed(real.as_bytes(), seed));
        let mut found = Found {
            path,
            role,
            stamp: seed,
            bytes: metadata.len(),
            is_racy: false,
            is_private: place.is_private,
            real_path: real_path.map(Into::into),
            skills: Vec::new(),
            state_file: None,
            fault: None,
        };
        self.observe_hard_links(&found.path, &metadata);
        self.add_to_stamp(&mut found, &metadata);
        if is_archive_manifest(&found.path) {
            let tarball = packed::tarball_of(&found.path);
            if let Ok(metadata) = self.sweep.root.path().join(&tarball).metadata() {
                self.observe_hard_links(&tarball, &metadata);
                self.add_to_stamp(&mut found, &metadata);
            }
        }
        for skill in &place.enclosing_skills {
            if *skill.path != *found.path {
                self.add_to_stamp(&mut found, &skill.metadata);
                found.skills.push(skill.path.clone());
            }
        }
        let state_files = place
            .state_files
            .as_ref()
            .filter(|_| role == FileRole::Document && paths::is_document(&found.path));
        if let Some(file) =
            state_files.and_then(|files| files.speaking_for(self.sweep.root, &found.path))
        {
            self.observe_hard_links(&file.path, &file.metadata);
            self.add_to_stamp(&mut found, &file.metadata);
            found.state_file = Some(file.path);
        }
        Some(found)
    }

    /// Makes `found` change whenever the file with this `metadata` does.
    fn add_to_stamp(&self, found: &mut Found, metadata: &Metadata) {
        found.stamp = stamp::stamp(metadata, found.stamp);
        found.is_racy |= stamp::is_racy(metadata, self.now);
    }

    fn observe_hard_links(&self, path: &str, metadata: &Metadata) {
        if stamp::has_other_names(metadata) {
            self.sweep
                .observer
                .unwatched(&self.sweep.root.path().join(path), Some(metadata));
        }
    }

    /// Records that `path` cannot be read, unless it is none of the index's business.
    pub fn report(&self, path: String, place: &Place, cause: String) {
        if place.region == Region::BesideRoots && !FORMAT.layout.is_for_hosts(&path) {
            log::debug!("{path}: {cause}");
        } else {
            self.keep(vec![Found::faulty(path, cause)]);
        }
    }

    pub fn require_full_sweeps(&self) {
        self.needs_full_sweeps.store(true, Ordering::Relaxed);
    }

    fn defer_link(&self, path: String, place: Place) {
        self.links
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((path, place));
    }

    pub fn keep(&self, files: Vec<Found>) {
        if !files.is_empty() {
            self.files
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(files);
        }
    }
}

impl Place {
    fn new(region: Region, rules: Rules) -> Self {
        Self {
            region,
            rules,
            depth: 0,
            skill: None,
            enclosing_skills: Vec::new(),
            state_files: None,
            detour: None,
            is_private: false,
        }
    }

    /// Whether this is the top of a tree, which the config may name through a link.
    pub fn is_top(&self) -> bool {
        self.depth == 0
    }

    /// `None` for a file that is not indexed.
    pub fn role_of(&self, path: &str) -> Option<FileRole> {
        if let Some(skill) = &self.skill {
            let role = if **skill == *path {
                FileRole::Skill
            } else {
                FileRole::Resource
            };
            return (!paths::name(path).starts_with('.')).then_some(role);
        }
        let is_indexed = match self.region {
            Region::Tree => {
                paths::is_document(path) || paths::is_yaml(path) || is_archive_manifest(path)
            }
            Region::Rest => paths::is_document(path),
            Region::BesideRoots => paths::is_markdown(path) && FORMAT.layout.is_for_hosts(path),
        };
        is_indexed.then(|| FileRole::of(path))
    }

    /// The real path of what lies behind a link, if that must pass the ignore rules too.
    fn path_to_check(&self, path: &str) -> Option<String> {
        self.detour
            .as_ref()
            .filter(|detour| !detour.is_spared)?
            .real_path(path)
    }
}

fn is_gone(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}
