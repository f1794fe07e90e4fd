//! The files that a handoff names: whether they exist, and whether they have changed since.

use std::cell::OnceCell;

use jiff::Timestamp;

use super::labels::{self, Line};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::root::Root;
use crate::base::{git, paths};

const GONE_WORDS: [&str; 4] = ["deleted", "removed", "renamed", "moved"];

/// A file that a handoff names.
#[derive(Clone)]
pub struct Cited {
    pub line: usize,
    pub path: String,
    /// Whether it can only be a path, and one that ought to exist.
    pub must_exist: bool,
}

/// The words of running text that may be paths, without any `:symbol` or `:line`.
pub fn in_prose(&(line, text): &Line) -> Vec<Cited> {
    let tells_of_removal = text
        .split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c))
        .any(|word| {
            GONE_WORDS
                .iter()
                .any(|gone| gone.eq_ignore_ascii_case(word.trim_end_matches('.')))
        });
    let words = text.split(|c: char| c.is_whitespace() || "`\"'(),;[]".contains(c));
    let bare = words
        .filter(|word| !word.contains("://"))
        .filter_map(|word| word.split([':', '#']).next());
    bare.map(|word| {
        word.trim_matches('*')
            .trim_end_matches(['.', '!', '?'])
            .replace('\\', "/")
    })
    .filter(|word| has_extension(word) && !word.contains(['*', '<', '{', '$', '=']))
    .map(|path| {
        let is_relative = path.contains('/') && !path.starts_with(['/', '~', '@']);
        Cited {
            line,
            must_exist: is_relative && !tells_of_removal,
            path,
        }
    })
    .collect()
}

/// The paths on a line that lists them, perhaps with remarks.
pub fn in_list(&(line, text): &Line) -> Vec<Cited> {
    let text = labels::item(text).unwrap_or(text);
    let mut cited = Vec::new();
    for entry in text.split(',').map(str::trim) {
        let mut found = in_prose(&(line, entry));
        let bare = entry.trim_matches('`');
        // Alone in its entry, even a word with no folder or no extension is a path.
        if !bare.contains(char::is_whitespace) && !bare.contains(['*', ':', '#', '(']) {
            match found.as_mut_slice() {
                [only] => only.must_exist = true,
                _ if bare.contains('/') && !bare.eq_ignore_ascii_case("n/a") => {
                    found.push(Cited {
                        line,
                        path: bare.into(),
                        must_exist: true,
                    });
                }
                _ => {}
            }
        }
        cited.extend(found);
    }
    cited
}

fn has_extension(word: &str) -> bool {
    paths::name(word)
        .rsplit_once('.')
        .is_some_and(|(stem, extension)| {
            (stem.len() > 1 || word.contains('/') || extension.len() > 1)
                && extension.starts_with(|c: char| c.is_ascii_alphabetic())
                && extension.chars().all(|c| c.is_ascii_alphanumeric())
        })
}

/// A handoff file in its project.
pub struct Source<'a> {
    pub root: &'a Root,
    pub path: &'a str,
    commit: OnceCell<Option<Commit>>,
}

/// The commit that gave a handoff its present text. In a fresh clone, file times say nothing.
struct Commit {
    time: Timestamp,
    changed_since: Vec<String>,
}

impl<'a> Source<'a> {
    pub fn new(root: &'a Root, path: &'a str) -> Self {
        Self {
            root,
            path,
            commit: OnceCell::new(),
        }
    }

    /// A breach of the handoff's form.
    pub fn malformed(&self, line: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.path, line, Rule::HandoffForm, message)
    }

    /// The project path of a file that is cited from the root, or from the handoff's own folder.
    pub fn locate(&self, cited: &str) -> Option<String> {
        let readings = [
            self.root.relative(cited).ok().map(String::from),
            paths::follow(paths::parent(self.path), cited),
        ];
        readings
            .into_iter()
            .flatten()
            .find(|path| self.root.exists(path))
    }

    /// A breach for each path that ought to exist and does not. A deletion that awaits its commit
    /// is a change like any other.
    pub fn missing(&self, cited: &[Cited]) -> Vec<Diagnostic> {
        let mut absent: Vec<&Cited> = cited
            .iter()
            .filter(|file| file.must_exist && self.locate(&file.path).is_none())
            .collect();
        if !absent.is_empty() {
            let pending = git::changed_since(self.root, "HEAD").unwrap_or_default();
            absent.retain(|file| !pending.contains(&file.path));
        }
        let breach = |file: &Cited| {
            let message = format!("{} does not exist in the project", file.path);
            Diagnostic::new(self.path, file.line, Rule::HandoffPath, message)
        };
        absent.into_iter().map(breach).collect()
    }

    /// A breach if any of the files that the evidence on `line` is about was edited after it.
    pub fn stale(
        &self,
        line: usize,
        about: &[Cited],
        taken: Option<Timestamp>,
    ) -> Option<Diagnostic> {
        let edited = self.edited(about, taken);
        let message = format!(
            "the evidence is older than the last edit of {}",
            edited.join(", ")
        );
        (!edited.is_empty()).then(|| Diagnostic::new(self.path, line, Rule::StaleEvidence, message))
    }

    /// Those of the files that were edited after `time`, or else after the handoff was written.
    pub fn edited(&self, files: &[Cited], time: Option<Timestamp>) -> Vec<String> {
        let mut edited: Vec<String> = files
            .iter()
            .filter_map(|file| self.locate(&file.path))
            .collect();
        edited.sort();
        edited.dedup();
        edited.retain(|path| match self.commit() {
            Some(commit) => commit.changed_since.contains(path),
            None => path != self.path && self.root.modified(path) > time.or(self.written()),
        });
        edited
    }

    /// When the handoff was written.
    pub fn written(&self) -> Option<Timestamp> {
        self.commit()
            .map(|commit| commit.time)
            .or_else(|| self.root.modified(self.path))
    }

    fn commit(&self) -> Option<&Commit> {
        let ask = |command: &[&str]| {
            git::listed(
                self.root,
                &[&["--literal-pathspecs"], command, &["--", self.path]].concat(),
            )
            .ok()?
            .pop()
        };
        let find = || {
            // For a file that it does not track, git would search all of history.
            ask(&["ls-files", "-z"])?;
            let logged = ask(&["log", "-1", "-z", "--format=%H %ct"])?;
            let (hash, seconds) = logged.split_once(' ')?;
            let changed_since = git::changed_since(self.root, hash).ok()?;
            let time = Timestamp::from_second(seconds.parse().ok()?).ok()?;
            changed_since
                .iter()
                .all(|path| path != self.path)
                .then_some(Commit {
                    time,
                    changed_since,
                })
        };
        self.commit.get_or_init(find).as_ref()
    }
}
