//! Project paths: relative to the root, separated by `/`, with the root itself as `""`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Error, Result};

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or("", |slash| &path[..slash])
}

/// `path`, then each folder above it, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// The last component.
pub fn name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// The last component without its extension.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// Whether `path` ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|it| it.eq_ignore_ascii_case(found)))
}

/// Whether `path` names a Markdown file.
pub fn is_markdown(path: &str) -> bool {
    has_extension(path, &["md", "markdown", "mdx", "mdc"])
}

/// Whether `path` names a YAML file.
pub fn is_yaml(path: &str) -> bool {
    has_extension(path, &["yaml", "yml"])
}

/// `name` inside `folder`.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

/// The rest of `path` after `folder`, if it is that folder or lies below it.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// Whether some folder on `path` is named `private`.
pub fn is_private(path: &str) -> bool {
    parent(path).split('/').any(|folder| folder.eq_ignore_ascii_case("private"))
}

/// Follows `path` from `folder` without touching the disk. `None` if it climbs out of the project.
pub fn follow(folder: &str, path: &str) -> Option<String> {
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
pub fn globs<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<GlobSet> {
    let invalid = |cause: globset::Error| Error::invalid(cause.to_string());
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.as_ref().trim_start_matches("./").trim_matches('/');
        set.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

/// The folder that holds every match of `pattern`, or the pattern itself if it has no wildcard.
pub fn fixed_part(pattern: &str) -> &str {
    pattern.find(['*', '?', '[', '{']).map_or(pattern, |at| parent(&pattern[..=at]))
}

/// Paths, folders and globs, as users list them.
pub struct PathSet {
    patterns: Vec<String>,
    globs: GlobSet,
}

impl PathSet {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let patterns: Vec<String> = patterns.iter().filter_map(|it| follow("", it.trim())).collect();
        Ok(Self { globs: globs(&patterns)?, patterns })
    }

    /// Whether a pattern names `path` or a folder above it.
    pub fn contains(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        self.patterns.iter().any(|literal| is_within(path, literal))
            || folders.any(|folder| self.globs.is_match(folder))
    }
}
