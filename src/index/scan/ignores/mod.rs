//! Which files are ignored: those that git ignores, and those that a `.ignore` file hides as well.
//!
//! Rules may come from above the project's root. So inside this module a path is a *full* one,
//! relative to the top of the repository. What is public takes project paths.

mod patterns;
mod tracked;

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use self::patterns::{Patterns, fold};
use self::tracked::Tracked;
use super::{Observer, stamp};
use crate::base::git::{Repository, Settings};
use crate::base::root::{self, Root};
use crate::base::{limits, paths};
use crate::document::generated::is_page_name;
use crate::index::store::cache::Cache;

/// The names in a folder that change the rules for it.
pub const RULE_SOURCES: [&str; 3] = [".git", ".gitignore", ".ignore"];
/// Stands for any document, in asking whether a rule hides a whole folder's worth.
const ANY_DOCUMENT: &str = "any-document.md";

/// Answers for one project. It reads each ignore file once, and so is good for one moment only.
pub struct Ignores<'a> {
    /// The top of the repository, or without one, the project's root.
    top: PathBuf,
    /// The full path of the project's root.
    prefix: String,
    cache: Cache,
    observer: &'a dyn Observer,
    /// The rules of the folders that have been asked about.
    known: Mutex<HashMap<String, Rules>>,
    has_looked_ahead: AtomicBool,
}

/// What is in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    checkout: Option<Arc<Checkout>>,
    /// Git's patterns, weakest first.
    git: Vec<Arc<Patterns>>,
    /// Those of `.ignore` files. They are kept apart, so that they cannot undo git's.
    extra: Vec<Arc<Patterns>>,
    /// Whether git ignores the folder, so that only tracked files in it count.
    is_ignored: bool,
    /// Whether nothing in the folder counts.
    is_hidden: bool,
}

/// The repository that a folder belongs to. A submodule is one of its own.
struct Checkout {
    repository: Repository,
    ignores_case: bool,
    /// The part of it that lies in the project.
    folder: String,
    /// Loaded when a rule first matches.
    tracked: OnceLock<Tracked>,
}

impl Ignores<'static> {
    pub fn new(root: &Root, cache: &Cache) -> Self {
        Self::observed(root, cache, &())
    }
}

impl<'a> Ignores<'a> {
    /// Tells `observer` of each file that the answers depend on.
    pub fn observed(root: &Root, cache: &Cache, observer: &'a dyn Observer) -> Self {
        let is_top = |folder: &&Path| {
            let is_top = Repository::at(folder).is_some();
            if !is_top {
                observer.unwatched(&folder.join(".git/config"), None);
            }
            is_top
        };
        let top = root.path().ancestors().find(is_top).unwrap_or(root.path());
        let prefix = root
            .path()
            .strip_prefix(top)
            .unwrap_or(top)
            .to_string_lossy()
            .replace(MAIN_SEPARATOR, "/");
        Self {
            top: top.into(),
            prefix,
            cache: cache.clone(),
            observer,
            known: Mutex::default(),
            has_looked_ahead: AtomicBool::new(false),
        }
    }

    /// Whether the file `path` is ignored. It need not exist, and links are not followed.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.hides(&self.rules_in(paths::parent(path)), path)
    }

    /// Whether everything in `folder` is ignored.
    pub fn is_ignored_folder(&self, folder: &str) -> bool {
        self.rules_in(folder).is_hidden
    }

    /// Whether a new document in `folder` would be ignored.
    pub fn would_ignore_a_document_in(&self, folder: &str) -> bool {
        self.is_ignored(&paths::join(folder, ANY_DOCUMENT))
    }

    /// The rules in `folder`, its own files included.
    pub(super) fn rules_in(&self, folder: &str) -> Rules {
        self.rules_in_full(&self.full(folder))
    }

    /// Whether `rules`, which are those of its folder, hide the file `path`.
    pub(super) fn hides(&self, rules: &Rules, path: &str) -> bool {
        let path = self.full(path);
        rules.is_hidden
            || matches(&rules.extra, &path, false)
            || ((rules.is_ignored || matches(&rules.git, &path, false))
                && !self.is_tracked(rules, &path))
    }

    /// The rules that `folder` inherits from its parent's `rules`.
    pub(super) fn descend(&self, rules: &Rules, folder: &str) -> Rules {
        self.descend_full(rules, &self.full(folder))
    }

    /// Adds the files of `folder` to the rules that it inherits.
    pub(super) fn enter(&self, rules: &mut Rules, folder: &str) {
        self.enter_full(rules, &self.full(folder));
    }

    /// The rules that `folder` inherits, less those that would hide all of it.
    pub(super) fn sparing(&self, rules: Rules, folder: &str) -> Rules {
        rules.sparing(&self.full(folder))
    }

    /// The rules that the top folder of a tree inherits. A tree that is kept out of git as a whole
    /// is still the project's context. Where git takes a part, the rest is ignored as usual, or
    /// its titles would be committed on the pages.
    pub(super) fn rules_for_tree(&self, top: &str) -> Rules {
        let full_top = self.full(top);
        let mut rules = self.descend_full(&self.rules_in(paths::parent(top)), &full_top);
        let spared = rules.clone().sparing(&full_top);
        rules.extra.clone_from(&spared.extra);
        rules.is_hidden = false;
        let is_kept_out = if rules.is_ignored {
            let is_page = |path: &str| is_page_name(&paths::name(path).replace("index.", "INDEX."));
            !self.tracks_below(&rules, &full_top, is_page)
        } else {
            matches(&rules.git, &paths::join(&full_top, ANY_DOCUMENT), false)
                && !self.admits_a_document(rules.clone(), top, limits::FOLDER_DEPTH)
        };
        if is_kept_out { spared } else { rules }
    }

    /// Whether a tree's rules depend on the files in it, so that one new file can change them.
    pub(super) fn depend_on_contents(&self) -> bool {
        self.has_looked_ahead.load(Ordering::Relaxed)
    }

    /// Whether an allow-list lets some document of `folder` through.
    fn admits_a_document(&self, mut rules: Rules, folder: &str, depth_left: usize) -> bool {
        self.has_looked_ahead.store(true, Ordering::Relaxed);
        self.enter(&mut rules, folder);
        let entries = self
            .top
            .join(&*self.full(folder))
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.into_iter().any(|entry| {
            let path = paths::join(folder, &entry.file_name().to_string_lossy());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let inner = self.descend(&rules, &path);
                !inner.is_hidden
                    && depth_left > 0
                    && self.admits_a_document(inner, &path, depth_left - 1)
            } else {
                paths::is_document(&path) && !self.hides(&rules, &path)
            }
        })
    }

    fn full<'p>(&self, path: &'p str) -> Cow<'p, str> {
        match (self.prefix.as_str(), path) {
            ("", _) => path.into(),
            (prefix, "") => prefix.to_owned().into(),
            (prefix, _) => paths::join(prefix, path).into(),
        }
    }

    fn rules_in_full(&self, folder: &str) -> Rules {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let unknown: Vec<&str> = paths::ancestors(folder)
            .take_while(|step| !known.contains_key(*step))
            .collect();
        for step in unknown.into_iter().rev() {
            let mut rules = match step {
                "" => Rules::default(),
                _ => self.descend_full(&known[paths::parent(step)], step),
            };
            // A project in an ignored folder of some outer repository is no part of that one.
            if step == self.prefix && rules.is_hidden {
                rules = rules.sparing(step);
            }
            self.enter_full(&mut rules, step);
            known.insert(step.into(), rules);
        }
        known[folder].clone()
    }

    fn descend_full(&self, rules: &Rules, folder: &str) -> Rules {
        let is_ignored = rules.is_ignored || matches(&rules.git, folder, true);
        let is_hidden = rules.is_hidden
            || matches(&rules.extra, folder, true)
            // A submodule is tracked under its folder's name.
            || (is_ignored && !self.is_tracked(rules, folder) && !self.tracks_below(rules, folder, |_| true));
        Rules {
            is_ignored,
            is_hidden,
            ..rules.clone()
        }
    }

    fn enter_full(&self, rules: &mut Rules, folder: &str) {
        if let Some(repository) = Repository::at(&self.top.join(folder)) {
            self.enter_repository(rules, repository, folder);
        }
        let ignores_case = rules
            .checkout
            .as_ref()
            .is_some_and(|checkout| checkout.ignores_case);
        let patterns = |name: &str, ignores_case| {
            let text = self.read_in_checkout(&paths::join(folder, name))?;
            Patterns::parse(folder, &text, ignores_case).map(Arc::new)
        };
        rules.git.extend(patterns(".gitignore", ignores_case));
        rules.extra.extend(patterns(".ignore", false));
    }

    /// An outer repository's rules end at the top of a submodule, but hold in any other clone.
    fn enter_repository(&self, rules: &mut Rules, repository: Repository, folder: &str) {
        let Settings {
            ignores_case,
            excludes_file,
        } = Settings::of(&repository, &|file| self.read_unwatched(file));
        let excludes_file = excludes_file.map(|file| self.top.join(folder).join(file));
        let files = excludes_file.into_iter().chain([repository.exclude_file()]);
        let texts = files.filter_map(|file| self.read_unwatched(&file));
        if self.is_tracked(rules, folder) {
            rules.git.clear();
        }
        rules.git.extend(
            texts
                .filter_map(|text| Patterns::parse(folder, &text, ignores_case))
                .map(Arc::new),
        );
        rules.is_ignored = false;
        let folder = if folder.is_empty() {
            &self.prefix
        } else {
            folder
        }
        .to_owned();
        rules.checkout = Some(Arc::new(Checkout {
            repository,
            ignores_case,
            folder,
            tracked: OnceLock::new(),
        }));
    }

    fn is_tracked(&self, rules: &Rules, path: &str) -> bool {
        rules.checkout.as_ref().is_some_and(|checkout| {
            paths::below(path, &checkout.folder).is_some_and(|path| {
                self.tracked(checkout)
                    .contains(&fold(path, checkout.ignores_case))
            })
        })
    }

    /// Whether git tracks a `wanted` file of the project below `folder`.
    fn tracks_below(&self, rules: &Rules, folder: &str, wanted: impl Fn(&str) -> bool) -> bool {
        let Some(checkout) = &rules.checkout else {
            return false;
        };
        // A folder above the project holds all that is listed.
        let prefix = paths::join(
            paths::below(folder, &checkout.folder).unwrap_or_default(),
            "",
        );
        let prefix = fold(&prefix, checkout.ignores_case);
        self.tracked(checkout)
            .starting_with(&prefix)
            .any(|path| wanted(&String::from_utf8_lossy(path)))
    }

    fn tracked<'c>(&self, checkout: &'c Checkout) -> &'c Tracked {
        checkout.tracked.get_or_init(|| {
            match self.stat_unwatched(&checkout.repository.index_file()) {
                Some(index) => Tracked::load(
                    &self.top.join(&checkout.folder),
                    &index,
                    checkout.ignores_case,
                    &self.cache,
                ),
                None => Tracked::default(),
            }
        })
    }

    /// Reads an ignore file among the checkout's own. Like git, this follows no link.
    fn read_in_checkout(&self, path: &str) -> Option<String> {
        let file = self.top.join(path);
        let in_project = paths::below(path, &self.prefix);
        in_project.inspect(|path| self.observer.file(path));
        let metadata = file.symlink_metadata().ok().filter(Metadata::is_file);
        if in_project.is_none() || metadata.as_ref().is_some_and(stamp::has_other_names) {
            self.observer.unwatched(&file, metadata.as_ref());
        }
        metadata.and_then(|_| read_text(&file))
    }

    fn read_unwatched(&self, file: &Path) -> Option<String> {
        self.stat_unwatched(file).and_then(|_| read_text(file))
    }

    fn stat_unwatched(&self, file: &Path) -> Option<Metadata> {
        let metadata = file.metadata().ok().filter(Metadata::is_file);
        self.observer.unwatched(file, metadata.as_ref());
        metadata
    }
}

impl Rules {
    /// Whether nothing in the folder counts.
    pub fn hides_everything(&self) -> bool {
        self.is_hidden
    }

    /// Drops the patterns that hide all of `folder`. One such as `.env` or `*.secret.md` stays.
    fn sparing(mut self, folder: &str) -> Self {
        let document = paths::join(folder, ANY_DOCUMENT);
        for patterns in self.git.iter_mut().chain(&mut self.extra) {
            if let Some(spared) = patterns.sparing(&document) {
                *patterns = Arc::new(spared);
            }
        }
        Self {
            is_ignored: false,
            is_hidden: false,
            ..self
        }
    }
}

/// Whether the strongest of the `files` that has a say about `path` ignores it.
fn matches(files: &[Arc<Patterns>], path: &str, is_folder: bool) -> bool {
    let mut verdicts = files
        .iter()
        .rev()
        .map(|patterns| patterns.matched(path, is_folder));
    verdicts
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

fn read_text(file: &Path) -> Option<String> {
    let bytes = root::read_bounded(file)
        .inspect_err(|cause| log::warn!("{}: {cause}", file.display()))
        .ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The config's `exclude` patterns that can be compiled, and what is wrong with the first that cannot.
pub fn compile<'a>(patterns: impl Iterator<Item = &'a str>) -> (Gitignore, Option<ignore::Error>) {
    let mut builder = GitignoreBuilder::new(".");
    let error = patterns
        .filter_map(|pattern| builder.add_line(None, pattern).err())
        .reduce(|first, _| first);
    match builder.build() {
        Ok(rules) => (rules, error),
        Err(cause) => (Gitignore::empty(), Some(cause)),
    }
}
