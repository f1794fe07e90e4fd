//! The skills whose folders a file lies in. It is private if any of them is.

use std::fs::Metadata;
use std::sync::Arc;

use crate::base::paths;
use crate::base::root::Root;
use crate::document::{Frontmatter, metadata};

/// The spellings that are tried where a folder is not listed, in the order in which they sort.
pub const SKILL_FILES: [&str; 4] = ["SKILL.MD", "SKILL.md", "Skill.md", "skill.md"];

/// A `SKILL.md` as it was when the sweep passed it.
#[derive(Clone)]
pub struct SkillFile {
    pub path: Arc<str>,
    pub metadata: Metadata,
}

impl SkillFile {
    pub fn at(root: &Root, path: &str) -> Option<Self> {
        let metadata = root
            .path()
            .join(path)
            .metadata()
            .ok()
            .filter(Metadata::is_file)?;
        Some(Self {
            path: path.into(),
            metadata,
        })
    }

    /// Those in the folders above `path`. The project's root is never a skill's folder.
    pub fn above(root: &Root, path: &str) -> impl Iterator<Item = Self> {
        let folders = paths::ancestors(paths::parent(path)).filter(|folder| !folder.is_empty());
        folders.flat_map(|folder| {
            SKILL_FILES
                .iter()
                .filter_map(|name| Self::at(root, &paths::join(folder, name)))
        })
    }
}

/// Whether the file `path`, indexed or not, belongs to a private skill. Links are not followed.
pub fn is_in_private_skill(root: &Root, path: &str) -> bool {
    SkillFile::above(root, path).any(|skill| is_marked_private(root, &skill.path))
}

/// Whether a file's fields make it private. A mark counts even in a file whose text is refused.
pub fn is_marked_private(root: &Root, path: &str) -> bool {
    let bytes = root.read_bytes(path).unwrap_or_else(|error| {
        log::debug!("cannot look for a privacy mark: {error}");
        Vec::new()
    });
    metadata::is_marked_private(
        &Frontmatter::of_file(path, &encoding_rs::UTF_8.decode(&bytes).0).fields,
    )
}
