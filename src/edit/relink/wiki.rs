//! A wiki link finds its page by name wherever that is. So it changes only if the page gets another
//! name, or if it gives a path that no longer holds.

use foldhash::{HashMap, HashSet};

use super::spelling::can_spell;
use super::{Relinker, Rewrite};
use crate::base::paths;
use crate::document::links::resolve::{Base, Ending, LITERAL, Reading};
use crate::document::links::{Syntax, WrittenLink};

const EXTENSIONS: [&str; 4] = [".md", ".mdx", ".markdown", ".mdc"];

/// The paths of the documents, by their lower-case file name without a Markdown extension.
#[derive(Default)]
pub struct WikiNames<'a> {
    paths: HashMap<String, Vec<&'a str>>,
    /// The names of the files that move.
    moving: HashSet<String>,
}

impl<'a> WikiNames<'a> {
    pub fn new(documents: impl Iterator<Item = &'a str>, moving: &[&'a str]) -> Self {
        let mut names: HashMap<String, Vec<&str>> = HashMap::default();
        for path in documents.chain(moving.iter().copied()) {
            names.entry(key(path)).or_default().push(path);
        }
        for namesakes in names.values_mut() {
            namesakes.sort_unstable();
            namesakes.dedup();
        }
        Self {
            paths: names,
            moving: moving.iter().copied().map(key).collect(),
        }
    }

    /// Whether exactly one document has this file name.
    pub fn is_unique(&self, file_name: &str) -> bool {
        self.namesakes(file_name).len() == 1
    }

    pub fn rewrite(
        &self,
        relinker: &Relinker,
        from: &str,
        link: &WrittenLink,
        text: &str,
    ) -> Option<Rewrite> {
        let name = &text[link.path.clone()];
        if !self.moving.contains(&key(name)) && relinker.move_of(from).is_none() {
            return None;
        }
        let old = self.meant(from, name)?;
        let is_whole_path = name.contains('/') && name.len() == old.as_written().len();
        let Some(target) = relinker.destination(&old.target) else {
            let is_listed =
                relinker.lists_unchanged && is_whole_path && relinker.move_of(from).is_some();
            let (span, replacement) = (link.path.clone(), Some(name.into()));
            return is_listed.then(|| Rewrite {
                span,
                syntax: Syntax::Wiki,
                new: old.clone(),
                old,
                replacement,
            });
        };
        let ending = if old.ending == LITERAL {
            LITERAL
        } else {
            ending_of(&target)
        };
        let new = Reading {
            target,
            ending,
            ..old.clone()
        };

        let new_path = new.as_written();
        if !is_whole_path && ends_with(&new_path, name) {
            return None;
        }
        let is_taken = self
            .namesakes(&new_path)
            .iter()
            .any(|other| *other != old.target);
        let parts = if is_whole_path || is_taken {
            usize::MAX
        } else {
            name.split('/').count()
        };
        let start = new_path
            .rmatch_indices('/')
            .nth(parts - 1)
            .map_or(0, |(slash, _)| slash + 1);
        let replacement = Some(new_path[start..].to_owned());
        Some(Rewrite {
            span: link.path.clone(),
            syntax: Syntax::Wiki,
            replacement: replacement.filter(|new_name| can_spell(new_name, name, Syntax::Wiki)),
            old,
            new,
        })
    }

    /// Of several pages that fit, Obsidian takes the one with exactly that path, then the one
    /// beside the linking file, then the one nearest to the top.
    fn meant(&self, from: &str, name: &str) -> Option<Reading> {
        let reading = |path: &&str| {
            let ending = if ends_with(path, name) {
                LITERAL
            } else {
                ending_of(path)
            };
            Reading {
                target: (*path).into(),
                base: Base::Fixed(String::new()),
                ending,
            }
        };
        let readings = self.namesakes(name).iter().map(reading);
        readings
            .filter(|reading| ends_with(&reading.as_written(), name))
            .min_by_key(|reading| {
                let is_exact = reading.as_written().len() == name.len();
                let is_beside = paths::parent(&reading.target) == paths::parent(from);
                (!is_exact, !is_beside, reading.target.matches('/').count())
            })
    }

    fn namesakes(&self, path: &str) -> &[&'a str] {
        self.paths.get(&key(path)).map_or(&[], Vec::as_slice)
    }
}

fn key(path: &str) -> String {
    let name = paths::name(path);
    name[..name.len() - ending_of(name).real.len()].to_lowercase()
}

fn ending_of(path: &str) -> Ending {
    let extension = EXTENSIONS
        .into_iter()
        .find(|extension| path.ends_with(extension));
    extension.map_or(LITERAL, |real| Ending { written: "", real })
}

/// Whether `name` is the last parts of `path`, in any letter case.
fn ends_with(path: &str, name: &str) -> bool {
    let path = path.to_lowercase();
    let before = path.strip_suffix(&name.to_lowercase());
    before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
}
