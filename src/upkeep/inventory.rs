//! Every file and folder of the project, documents or not, and a guess at where a lost one went.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;

use crate::base::config::FORMAT;
use crate::base::root::Root;
use crate::base::{limits, paths};

/// Names that many files share, so that the name alone does not tell which one is meant.
const COMMON_STEMS: [&str; 14] = [
    "readme", "index", "skill", "agents", "claude", "mod", "main", "lib", "__init__", "spec",
    "tasks", "utils", "types", "config",
];
/// How alike two names must be, from 0 to 1, for one to be taken for a slip of the other.
const MIN_SIMILARITY: f64 = 0.8;

/// The paths that no ignore file of the project hides.
pub struct Inventory {
    /// Sorted, so that what lies in one folder stands together.
    items: Vec<Item>,
    /// The numbers of the items by their name without its extension, in lower case.
    by_stem: OnceLock<HashMap<String, Vec<usize>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    path: String,
    is_folder: bool,
}

/// What a path that does not exist was probably meant to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess<'a> {
    pub path: &'a str,
    /// Whether nothing else could be meant.
    pub is_certain: bool,
}

impl Inventory {
    pub fn of(root: &Root) -> Self {
        let mut walk = ignore::WalkBuilder::new(root.path());
        // Only rules that every checkout shares count, so that findings are the same everywhere.
        walk.hidden(false)
            .parents(false)
            .git_global(false)
            .git_exclude(false)
            .require_git(false);
        walk.max_depth(Some(limits::FOLDER_DEPTH))
            .filter_entry(|entry| {
                let is_skipped = FORMAT
                    .layout
                    .skipped_names
                    .iter()
                    .any(|name| entry.file_name() == name.as_str());
                entry.depth() == 0 || !is_skipped
            });
        let items = Mutex::new(Vec::new());
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if entry.depth() > 0 => {
                        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                        let item = root
                            .strip(entry.path())
                            .map(|path| Item { path, is_folder });
                        items.lock().expect("no visitor panics").extend(item);
                    }
                    Ok(_) => {}
                    Err(cause) => log::debug!("left out of the list of files: {cause}"),
                }
                ignore::WalkState::Continue
            })
        });
        Self::from_items(items.into_inner().expect("no visitor panics"))
    }

    fn from_items(mut items: Vec<Item>) -> Self {
        items.sort();
        Self {
            items,
            by_stem: OnceLock::new(),
        }
    }

    /// Whether there is a file or folder at `path`, in that very letter case.
    pub fn contains(&self, path: &str) -> bool {
        path.is_empty() || self.item(path).is_some()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        path.is_empty() || self.item(path).is_some_and(|item| item.is_folder)
    }

    /// Files and folders, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.path.as_str())
    }

    /// The files at any depth below `folder`, in order.
    pub fn files_below(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.files_starting_with(paths::join(folder, ""))
    }

    /// The files whose paths start with `prefix`, in order.
    pub fn files_starting_with(&self, prefix: String) -> impl Iterator<Item = &str> {
        let first = self.items.partition_point(|item| item.path < prefix);
        let below = self.items[first..]
            .iter()
            .take_while(move |item| item.path.starts_with(&prefix));
        below
            .filter(|item| !item.is_folder)
            .map(|item| item.path.as_str())
    }

    /// The paths whose last components are `tail`, in any letter case.
    pub fn ending_with(&self, tail: &str) -> impl Iterator<Item = &str> {
        let components = tail.split('/').count();
        self.with_stem_of(tail)
            .filter(move |path| shared_tail(path, tail) == components)
    }

    /// Whether another file differs from `path` only in its extension, as a component does from its notes.
    pub fn has_namesake(&self, path: &str) -> bool {
        self.files_starting_with(format!("{}.", paths::without_extension(path)))
            .any(|other| !paths::is_document(other))
    }

    /// Whether some file's path ends in `tail` and an extension, as an import would name it.
    pub fn has_module(&self, tail: &str) -> bool {
        let components = tail.split('/').count();
        self.with_stem_of(&format!("{tail}.any"))
            .any(|path| shared_tail(paths::without_extension(path), tail) == components)
    }

    /// What `missing` was probably meant to be, among the paths that are `eligible`. A path without
    /// an extension may stand for a page.
    pub fn guess(&self, missing: &str, eligible: impl Fn(&str) -> bool) -> Option<Guess<'_>> {
        self.moved(missing, &eligible)
            .or_else(|| self.misspelt(missing, &eligible))
    }

    /// The namesake whose path ends most like `missing`, and of those the nearest.
    fn moved(&self, missing: &str, eligible: impl Fn(&str) -> bool) -> Option<Guess<'_>> {
        let comparable = |path| comparable_with(missing, path);
        let likeness = |path| {
            (
                shared_tail(comparable(path), missing),
                shared_head(path, missing),
            )
        };
        let namesakes = self.likely_namesakes(missing).into_iter();
        let mut ranked: Vec<_> = namesakes.map(|path| (likeness(path), path)).collect();
        ranked.retain(|((tail, _), _)| *tail > 0);
        ranked.sort_by_key(|(likeness, _)| Reverse(*likeness));
        let mut ranked = ranked.into_iter().filter(|(_, path)| eligible(path));
        let ((tail, head), path) = ranked.next()?;
        let rival = ranked.next().map(|(likeness, _)| likeness);

        if comparable(path).to_lowercase() == missing.to_lowercase() {
            return Some(Guess {
                path,
                is_certain: true,
            });
        }
        let has_rival = rival.is_some_and(|(rival_tail, _)| rival_tail == tail);
        let is_nearest = rival != Some((tail, head));
        // Where only the name is shared, a document may have gone anywhere, but code does not go far.
        let has_moved_down =
            paths::is_within(path, paths::parent(missing)) && !paths::parent(missing).is_empty();
        let is_common = COMMON_STEMS.contains(&paths::stem(missing).to_lowercase().as_str());
        let is_plausible = tail > 1
            || (!is_common
                && (has_moved_down || (!self.is_folder(path) && (head > 0 || !has_rival))));
        let is_certain = if has_rival {
            has_moved_down && is_nearest
        } else {
            tail > 1 || has_moved_down || paths::is_document(path)
        };
        (is_plausible && is_nearest).then_some(Guess { path, is_certain })
    }

    /// The paths with the stem of `missing`. Of a name as common as README, only those can be
    /// meant that lie in a folder of the same name, or below the folder of `missing`.
    fn likely_namesakes(&self, missing: &str) -> Vec<&str> {
        const MOST_NAMESAKES: usize = 100;
        if self.with_stem_of(missing).nth(MOST_NAMESAKES).is_none() {
            return self.with_stem_of(missing).collect();
        }
        let has_stem = |path: &&str| paths::stem(path).eq_ignore_ascii_case(paths::stem(missing));
        let folder = paths::parent(missing);
        let same_name = self
            .with_stem_of(folder)
            .filter(|path| self.is_folder(path));
        let mut found: Vec<&str> = same_name
            .chain([folder])
            .flat_map(|folder| {
                self.files_below(folder)
                    .filter(has_stem)
                    .take(MOST_NAMESAKES)
            })
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The file in the same folder whose name is most like that of `missing`.
    fn misspelt(&self, missing: &str, eligible: impl Fn(&str) -> bool) -> Option<Guess<'_>> {
        /// Bounds the work for each missing path.
        const MAX_COMPARED: usize = 2000;
        let folder = paths::parent(missing);
        let nearby = self.files_below(folder).take(MAX_COMPARED);
        let siblings = nearby.filter(|path| paths::parent(path) == folder);
        let similarity =
            |path| strsim::normalized_damerau_levenshtein(paths::stem(path), paths::stem(missing));
        let alike = siblings
            .map(|path| (similarity(path), path))
            .filter(|(score, path)| *score >= MIN_SIMILARITY && eligible(path));
        alike
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, path)| Guess {
                path,
                is_certain: false,
            })
    }

    fn item(&self, path: &str) -> Option<&Item> {
        let found = self
            .items
            .binary_search_by(|item| item.path.as_str().cmp(path));
        found.ok().map(|number| &self.items[number])
    }

    fn with_stem_of(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        let by_stem = self.by_stem.get_or_init(|| {
            let mut by_stem: HashMap<String, Vec<usize>> = HashMap::default();
            for (number, item) in self.items.iter().enumerate() {
                by_stem
                    .entry(paths::stem(&item.path).to_lowercase())
                    .or_default()
                    .push(number);
            }
            by_stem
        });
        let numbers = by_stem.get(&paths::stem(path).to_lowercase());
        numbers
            .into_iter()
            .flatten()
            .map(|&number| self.items[number].path.as_str())
    }
}

/// `path` without its extension, if it is a page and `missing` has none.
fn comparable_with<'a>(missing: &str, path: &'a str) -> &'a str {
    let is_route = !paths::name(missing).contains('.') && paths::is_markdown(path);
    if is_route {
        paths::without_extension(path)
    } else {
        path
    }
}

/// How many components two paths share at their ends, in any letter case.
fn shared_tail(one: &str, other: &str) -> usize {
    let pairs = one.rsplit('/').zip(other.rsplit('/'));
    pairs
        .take_while(|(a, b)| a == b || a.to_lowercase() == b.to_lowercase())
        .count()
}

/// How many components two paths share at their starts.
fn shared_head(one: &str, other: &str) -> usize {
    one.split('/')
        .zip(other.split('/'))
        .take_while(|(a, b)| a == b)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_is_certain_only_without_a_rival() {
        let files = [
            "docs/a/Kiln.md",
            "docs/a/glaze.md",
            "docs/b/glaze.md",
            "docs/firing.md",
            "web/README.md",
        ];
        let inventory = Inventory::from_items(
            files
                .map(|path| Item {
                    path: path.into(),
                    is_folder: false,
                })
                .into(),
        );
        let guess = |missing| {
            inventory
                .guess(missing, |_| true)
                .map(|guess| (guess.path, guess.is_certain))
        };
        assert_eq!(guess("kiln.md"), Some(("docs/a/Kiln.md", true)));
        assert_eq!(guess("docs/kiln"), Some(("docs/a/Kiln.md", true)));
        assert_eq!(guess("old/b/glaze.md"), Some(("docs/b/glaze.md", true)));
        assert_eq!(guess("docs/glaze.md"), None);
        assert_eq!(guess("docs/fireing.md"), Some(("docs/firing.md", false)));
        assert_eq!(guess("api/README.md"), None);
        assert_eq!(guess("docs/wheel.md"), None);
    }
}
