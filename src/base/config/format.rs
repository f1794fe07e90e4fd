//! The facts about document formats in `config/format.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;
use crate::base::paths;

pub static FORMAT: LazyLock<Format> = LazyLock::new(|| built_in!("format"));

#[derive(Deserialize)]
pub struct Format {
    pub layout: Layout,
    pub fields: FieldNames,
    pub private: BTreeMap<String, Vec<String>>,
    pub unquoted: Vec<UnquotedReader>,
    pub states: States,
    pub handover: Handover,
    pub kinds: BTreeMap<String, Kind>,
}

#[derive(Deserialize)]
pub struct Layout {
    pub tree: String,
    pub skipped: Vec<String>,
    pub skipped_names: Vec<String>,
    pub skills: String,
    pub packed_archives: String,
    pub host_folders: Vec<String>,
    pub host_files: Vec<String>,
    pub unread_extensions: Vec<String>,
    pub put_away: Vec<String>,
    foreign: Vec<String>,
    changelogs: Vec<String>,
    pub scratch_names: Vec<String>,
    pub foreign_pages: Vec<String>,
    pub page_guards: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub struct FieldNames {
    pub title: Vec<String>,
    pub summary: Vec<String>,
    pub use_when: Vec<String>,
    pub state: Vec<String>,
    pub tags: Vec<String>,
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub finished: Vec<String>,
    pub expires: Vec<String>,
    pub pinned: Vec<String>,
    pub applies_to: Vec<String>,
    pub supersedes: Vec<String>,
    pub superseded_by: Vec<String>,
    pub depends_on: Vec<String>,
    pub references: Vec<String>,
}

#[derive(Deserialize)]
pub struct States {
    pub active: Vec<String>,
    pub open: Vec<String>,
    standing: Vec<String>,
    pub finished: Vec<String>,
    pub retired: Vec<String>,
}

/// A tool that takes values in frontmatter as they stand, where YAML would want quotes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UnquotedReader {
    /// Its files have this extension, or lie in one of these folders.
    pub extension: Option<String>,
    pub folders: Vec<String>,
    /// With none, all fields.
    pub fields: Vec<String>,
}

#[derive(Deserialize)]
pub struct Handover {
    pub files: Vec<String>,
    pub field: String,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Kind {
    pub prefix: String,
    pub title: Vec<String>,
    pub summary: Vec<String>,
    /// Whether documents of this kind record that something happened to another one.
    pub event: bool,
    /// Whether the state `active` means that it is in force, and not that it is being worked on.
    pub active_is_standing: bool,
    /// What took the place of this kind in version 2 of processkit.
    pub v1_successor: Option<String>,
}

impl Format {
    /// The known kind called `name`, in its usual spelling.
    pub fn kind(&self, name: &str) -> Option<(&String, &Kind)> {
        self.kinds
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
    }

    /// The known kind whose IDs start with `prefix`.
    pub fn kind_with_prefix(&self, prefix: &str) -> Option<(&String, &Kind)> {
        self.kinds.iter().find(|(_, kind)| kind.prefix == prefix)
    }
}

impl States {
    /// Whether `key` is the name of a known state.
    pub fn includes(&self, key: &str) -> bool {
        let classes = [
            &self.active,
            &self.open,
            &self.standing,
            &self.finished,
            &self.retired,
        ];
        classes.into_iter().flatten().any(|state| state == key)
    }
}

impl Layout {
    /// Whether `path` is test data, or another project's file.
    pub fn is_foreign(&self, path: &str) -> bool {
        paths::lies_in_any(path, &self.foreign)
    }

    /// Whether `path` is named like `CHANGELOG.md` or `CHANGELOG_v1.md`.
    pub fn is_changelog(&self, path: &str) -> bool {
        let name = paths::name(path)
            .split(['.', '_'])
            .next()
            .unwrap_or_default();
        self.changelogs
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
    }

    /// Whether `path` is an agent host's instruction file, or is or lies in one of its folders.
    pub fn is_for_hosts(&self, path: &str) -> bool {
        let is_host_folder = |folder: &str| {
            let mut parents = self
                .host_folders
                .iter()
                .filter_map(|name| folder.strip_suffix(name));
            parents.any(|parent| parent.is_empty() || parent.ends_with('/'))
        };
        self.host_files.iter().any(|name| name == paths::name(path))
            || paths::ancestors(path).any(is_host_folder)
    }

    /// The extension of `path`, in lower case, if it marks a document that cannot be read.
    pub fn unread_extension(&self, path: &str) -> Option<&str> {
        let (_, extension) = path.rsplit_once('.')?;
        self.unread_extensions
            .iter()
            .map(String::as_str)
            .find(|known| known.eq_ignore_ascii_case(extension))
    }

    /// Whether `path` names a file such as `_blackboard.md`, in any letter case.
    pub fn is_scratch(&self, path: &str) -> bool {
        let name = paths::name(path).as_bytes();
        self.scratch_names
            .iter()
            .any(|pattern| match pattern.split_once('*') {
                None => name.eq_ignore_ascii_case(pattern.as_bytes()),
                Some((start, end)) => {
                    name.len() >= start.len() + end.len()
                        && name[..start.len()].eq_ignore_ascii_case(start.as_bytes())
                        && name[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
                }
            })
    }

    /// Whether `path` lies in a folder such as `archive/` or `completed/`.
    pub fn is_put_away(&self, path: &str) -> bool {
        paths::lies_in_any(path, &self.put_away)
    }
}
