//! The project's own ignore files. The user's global ones differ between machines, so never count.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::paths;
use crate::base::root::Root;

pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// The rules in force in one folder, each with the folder that it comes from, outermost first.
#[derive(Clone, Default)]
pub struct Ignores(Vec<Arc<(String, Gitignore)>>);

impl Ignores {
    /// The rules that the folders above `top` lay on it. Rules that would hide all of it are
    /// dropped: a tree that is kept out of git is still the project's context.
    pub fn above(root: &Root, top: &str) -> Self {
        let mut ignores = Self::default();
        let ends = top.match_indices('/').map(|(end, _)| end);
        for end in (!top.is_empty()).then_some(0).into_iter().chain(ends) {
            ignores.enter(root, &top[..end]);
        }
        if ignores.hides(&paths::join(top, "any-document.md"), false) { Self::default() } else { ignores }
    }

    /// Whether the file `path`, or a folder on the way to it, is ignored.
    pub fn cover(root: &Root, path: &str) -> bool {
        let (mut ignores, mut folder) = (Self::default(), "");
        path.match_indices('/').map(|(end, _)| end).chain([path.len()]).any(|end| {
            ignores.enter(root, std::mem::replace(&mut folder, &path[..end]));
            ignores.hides(folder, end < path.len())
        })
    }

    /// Adds the ignore files of `folder`.
    pub fn enter(&mut self, root: &Root, folder: &str) {
        let files = IGNORE_FILES.map(|name| root.read_bytes(&paths::join(folder, name)).unwrap_or_default());
        let text =
            files.iter().map(|bytes| encoding_rs::UTF_8.decode(bytes).0).collect::<Vec<_>>().join("\n");
        // Git skips a line that it cannot parse.
        let (rules, _) = compile(text.lines());
        if !rules.is_empty() {
            self.0.push(Arc::new((folder.into(), rules)));
        }
    }

    pub fn hides(&self, path: &str, is_folder: bool) -> bool {
        let verdicts =
            self.0.iter().rev().filter_map(|it| Some(it.1.matched(paths::below(path, &it.0)?, is_folder)));
        verdicts.into_iter().find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// The patterns that can be compiled, and what is wrong with the first that cannot.
pub fn compile<'a>(patterns: impl Iterator<Item = &'a str>) -> (Gitignore, Option<ignore::Error>) {
    let mut builder = GitignoreBuilder::new(".");
    let error = patterns.filter_map(|pattern| builder.add_line(None, pattern).err()).reduce(|first, _| first);
    match builder.build() {
        Ok(rules) => (rules, error),
        Err(cause) => (Gitignore::empty(), Some(cause)),
    }
}
