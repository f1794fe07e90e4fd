//! Keeps references true when files move, and changes no other byte.

mod file;
mod saved_text;
mod spelling;
#[cfg(test)]
mod tests;
mod wiki;

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

pub use self::file::{RelinkedFile, relink_files};
pub use self::saved_text::SavedText;
pub use self::spelling::relative_path;
use self::wiki::WikiNames;
use crate::base::paths;
use crate::base::root::Root;
use crate::document::links::resolve::{self, Base, Reading};
use crate::document::links::{self, Syntax, WrittenLink};

/// The move of one file or folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Move {
    /// Its path before.
    pub from: String,
    /// Its path after.
    pub to: String,
}

/// Works out what a set of moves does to the references in any text.
pub struct Relinker<'a> {
    root: &'a Root,
    moves: HashMap<&'a str, &'a str>,
    names: WikiNames<'a>,
    mends_mentions: bool,
    lists_unchanged: bool,
}

/// One reference that must change.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// The bytes of its path.
    pub span: Range<usize>,
    /// How it is written.
    pub syntax: Syntax,
    /// What it leads to before the moves, and how it is read to get there.
    pub old: Reading,
    /// The same, after the moves.
    pub new: Reading,
    /// What to write instead. `None` if its syntax cannot spell the new path.
    pub replacement: Option<String>,
}

impl<'a> Relinker<'a> {
    /// With no moves, it still serves for text that goes from one file to another.
    pub fn new(root: &'a Root, moves: &'a [Move]) -> Self {
        let pairs = moves
            .iter()
            .map(|step| (step.from.as_str(), step.to.as_str()));
        Self {
            root,
            moves: pairs.collect(),
            names: WikiNames::default(),
            mends_mentions: false,
            lists_unchanged: false,
        }
    }

    /// Also mends wiki links, which may mean any of `documents` or of the files that move.
    pub fn with_documents(mut self, documents: impl IntoIterator<Item = &'a str>) -> Self {
        let moving: Vec<&str> = self.moved_paths().collect();
        self.names = WikiNames::new(documents.into_iter(), &moving);
        self
    }

    /// Also mends paths in prose and in inline code.
    pub fn with_mentions(mut self) -> Self {
        self.mends_mentions = true;
        self
    }

    /// Also lists the links that stay true as they are, because both of their ends move.
    pub fn with_unchanged_links(mut self) -> Self {
        self.lists_unchanged = true;
        self
    }

    /// Whether exactly one document has this file name.
    pub fn is_unique_name(&self, file_name: &str) -> bool {
        self.names.is_unique(file_name)
    }

    /// The files and folders that move, in no order.
    pub fn moved_paths(&self) -> impl Iterator<Item = &'a str> {
        self.moves.keys().copied()
    }

    /// Where `path` is going, if it or a folder above it moves.
    pub fn destination(&self, path: &str) -> Option<String> {
        let (from, to) = self.move_of(path)?;
        Some([to, &path[from.len()..]].concat())
    }

    /// The old and the new path of whatever takes `path` along: itself, or a folder above it.
    pub fn move_of(&self, path: &str) -> Option<(&'a str, &'a str)> {
        let (from, to) =
            paths::ancestors(path).find_map(|moved| self.moves.get_key_value(moved))?;
        Some((from, to))
    }

    /// The references that must change in a text that stands in the file `old_path`, and will stand
    /// in `new_path`. They are in order. Links to a lone `#anchor` are left to the caller.
    pub fn rewrites(&self, old_path: &str, new_path: &str, text: &str) -> Vec<Rewrite> {
        let rewrite = |link: WrittenLink| match link.syntax {
            _ if link.path.is_empty() => None,
            Syntax::Wiki => self.names.rewrite(self, old_path, &link, text),
            Syntax::Mention if !self.mends_mentions => None,
            _ => self.rewrite_path(old_path, new_path, &link, text),
        };
        links::read(old_path, text)
            .into_iter()
            .filter_map(rewrite)
            .collect()
    }

    fn rewrite_path(
        &self,
        old_path: &str,
        new_path: &str,
        link: &WrittenLink,
        text: &str,
    ) -> Option<Rewrite> {
        let path = link.decoded(text);
        let readings = resolve::readings(old_path, &path, link.syntax);
        // Most links are settled here, with no look at the disk.
        let changes_folder = paths::parent(old_path) != paths::parent(new_path);
        if !changes_folder
            && readings
                .iter()
                .all(|reading| self.destination(&reading.target).is_none())
        {
            return None;
        }
        // `README.md` in a sentence is any file of that name.
        if link.syntax == Syntax::Mention && !path.contains('/') && !self.is_unique_name(&path) {
            return None;
        }
        let old = self.meant(readings, link, &path)?;
        let new = self.after_moves(&old);
        let written = &text[link.path.clone()];
        let replacement = if !resolve::readings(new_path, &path, link.syntax).contains(&new) {
            spelling::in_style_of(written, link.syntax, new_path, &new)
        } else if self.lists_unchanged && (changes_folder || old != new) {
            Some(written.into())
        } else {
            return None;
        };
        Some(Rewrite {
            span: link.path.clone(),
            syntax: link.syntax,
            old,
            new,
            replacement,
        })
    }

    /// The reading that leads to a file. A link that leads nowhere still keeps its aim, if it is
    /// surely a link, and so does a pattern for the files in a folder that moves.
    fn meant(&self, mut readings: Vec<Reading>, link: &WrittenLink, path: &str) -> Option<Reading> {
        if let Some(found) = readings
            .iter()
            .position(|reading| self.exists(&reading.target))
        {
            return Some(readings.swap_remove(found));
        }
        let is_placeholder = path.starts_with(['~', '$', '{']);
        if link.is_certain && !is_placeholder {
            return readings.into_iter().next();
        }
        let is_in_moved_folder = |reading: &Reading| self.destination(&reading.target).is_some();
        let is_from_root = |reading: &Reading| reading.base == Base::Fixed(String::new());
        readings
            .into_iter()
            .find(|reading| is_from_root(reading) && is_in_moved_folder(reading))
    }

    /// A file that moves may be gone already, if an earlier run was killed.
    fn exists(&self, path: &str) -> bool {
        self.moves.contains_key(path) || self.root.exists(path)
    }

    fn after_moves(&self, old: &Reading) -> Reading {
        let target = self
            .destination(&old.target)
            .unwrap_or_else(|| old.target.clone());
        let base = match &old.base {
            Base::Fixed(site) => {
                Base::Fixed(self.destination(site).unwrap_or_else(|| site.clone()))
            }
            own => own.clone(),
        };
        let ending = if target.ends_with(old.ending.real) {
            old.ending
        } else {
            resolve::LITERAL
        };
        Reading {
            target,
            base,
            ending,
        }
    }
}

impl Rewrite {
    /// Whether `written`, in the file `from`, is what a move there and back would give again.
    pub fn was_shortest(&self, from: &str, written: &str) -> bool {
        if self.syntax == Syntax::Wiki {
            return written == self.old.as_written();
        }
        let model = written.trim_start_matches("./");
        spelling::in_style_of(model, self.syntax, from, &self.old)
            .is_some_and(|shortest| shortest == written)
    }
}

/// `text` with each of its `rewrites` that has a replacement.
pub fn apply(text: &str, rewrites: &[Rewrite]) -> String {
    let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
    for Rewrite {
        span, replacement, ..
    } in rewrites
    {
        if let Some(replacement) = replacement {
            rewritten.extend([&text[copied..span.start], replacement]);
            copied = span.end;
        }
    }
    rewritten + &text[copied..]
}
