//! Project paths: relative to the root, separated by `/`, with the root itself as `""`.
//!
//! A path as somebody typed it is a plain `&str`. [`Root`](super::root::Root) turns it into a
//! [`ProjectPath`], or into the [`RealPath`] on which visibility is decided.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::base::error::{Error, Result};

/// A path that has no `.` or `..` and stays inside the project, unless it passes through a link.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectPath(pub(super) String);

/// Where a path leads once every link is followed. Two names for one file give the same value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RealPath(pub(super) String);

/// Lets a typed path be read as text, though text cannot become one.
macro_rules! reads_as_text {
    ($($path:ty),+) => {$(
        impl std::ops::Deref for $path {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $path {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $path {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl From<$path> for String {
            fn from(path: $path) -> Self {
                path.0
            }
        }
    )+};
}

reads_as_text!(ProjectPath, RealPath);

/// The folder that holds `path`.
pub(crate) fn parent(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or("", |slash| &path[..slash])
}

/// `path`, then each folder above it, ending with the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// The last component.
pub(crate) fn name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// The last component without its extension.
pub(crate) fn stem(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

/// `path` without the extension of its last component.
pub(crate) fn without_extension(path: &str) -> &str {
    &path[..path.len() - name(path).len() + stem(path).len()]
}

/// Whether some folder on `path` has one of `names`, in any letter case.
pub(crate) fn lies_in_any(path: &str, names: &[String]) -> bool {
    parent(path)
        .split('/')
        .any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

/// The folder above the innermost one on `path` that ends in `tail`, such as `.cursor/rules`.
pub(crate) fn folder_above<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    ancestors(parent(path)).find_map(|folder| match folder.strip_suffix(tail)? {
        "" => Some(""),
        above => above.strip_suffix('/'),
    })
}

/// Whether `path` ends in one of `extensions`, in any letter case.
pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|known| {
        let ending = path
            .len()
            .checked_sub(known.len() + 1)
            .map(|dot| &path.as_bytes()[dot..]);
        matches!(ending, Some([b'.', found @ ..]) if found.eq_ignore_ascii_case(known.as_bytes()))
    })
}

/// Whether `path` names a Markdown file.
pub(crate) fn is_markdown(path: &str) -> bool {
    has_extension(path, &["md", "markdown", "mdx", "mdc"])
}

pub(crate) const RST_EXTENSIONS: &[&str] = &["rst"];
pub(crate) const ASCIIDOC_EXTENSIONS: &[&str] = &["adoc", "asciidoc"];

/// Whether `path` names a document in any format that is read.
pub fn is_document(path: &str) -> bool {
    is_markdown(path)
        || has_extension(path, RST_EXTENSIONS)
        || has_extension(path, ASCIIDOC_EXTENSIONS)
}

/// Whether `path` names a YAML file.
pub(crate) fn is_yaml(path: &str) -> bool {
    has_extension(path, &["yaml", "yml"])
}

/// Whether `path` names a document, or a YAML file, which may be an entity.
pub(crate) fn may_be_indexed(path: &str) -> bool {
    is_document(path) || is_yaml(path)
}

/// `name` inside `folder`.
pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.into()
    } else {
        [folder, "/", name].concat()
    }
}

/// The rest of `path` after `folder`, if it is that folder or lies below it.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// Whether some folder on `path` is named `private`.
pub(crate) fn is_private(path: &str) -> bool {
    parent(path)
        .split('/')
        .any(|folder| folder.eq_ignore_ascii_case("private"))
}

/// Follows `path` from `folder` without touching the disk. `None` if it climbs out of the project.
pub(crate) fn follow(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Compiles glob patterns in which `*` stays within a folder and `**` crosses them.
pub(crate) fn globs<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<GlobSet> {
    let invalid = |cause: globset::Error| Error::invalid(cause.to_string());
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.as_ref().trim_start_matches("./").trim_matches('/');
        set.add(
            GlobBuilder::new(pattern)
                .literal_separator(true)
                .build()
                .map_err(invalid)?,
        );
    }
    set.build().map_err(invalid)
}

/// The folder that holds every match of `pattern`, or the pattern itself if it has no wildcard.
pub(crate) fn fixed_part(pattern: &str) -> &str {
    pattern
        .find(['*', '?', '[', '{'])
        .map_or(pattern, |at| parent(&pattern[..=at]))
}

/// Paths, folders and globs, as users list them.
pub struct PathSet {
    patterns: Vec<String>,
    globs: GlobSet,
}

impl PathSet {
    /// Fails if a glob is malformed.
    pub fn new(patterns: &[String]) -> Result<Self> {
        let patterns: Vec<String> = patterns
            .iter()
            .filter_map(|pattern| follow("", pattern.trim()))
            .collect();
        Ok(Self {
            globs: globs(&patterns)?,
            patterns,
        })
    }

    /// Whether a pattern names `path` or a folder above it.
    pub fn contains(&self, path: &str) -> bool {
        // Most sets are empty, and are asked about every document that a query matches.
        if self.patterns.is_empty() {
            return false;
        }
        let mut folders = path
            .match_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([path]);
        self.patterns.iter().any(|literal| is_within(path, literal))
            || folders.any(|folder| self.globs.is_match(folder))
    }
}
