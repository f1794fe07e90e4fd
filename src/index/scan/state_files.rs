//! The files that give documents near them a state, such as a change's task list. A document's
//! stamp includes theirs, so it is read again when one changes.

use std::fs::Metadata;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::paths;
use crate::base::root::Root;
use crate::document::conventions::{StateReach, state_file_names};

#[derive(Clone)]
pub struct StateFile {
    pub path: Arc<str>,
    pub metadata: Metadata,
}

/// Those that bear on one folder.
#[derive(Default)]
pub struct StateFiles {
    of_tree: Option<StateFile>,
    of_folder: Option<StateFile>,
    /// The YAML files by their paths without the extension. Most have no document beside them.
    namesakes: HashMap<String, String>,
}

impl StateFiles {
    /// Those of a folder with these `files`, below the folder that has the `outer` ones.
    pub fn among<'p>(
        root: &Root,
        files: impl Iterator<Item = &'p str>,
        outer: Option<&Self>,
    ) -> Option<Arc<Self>> {
        let mut found = Self {
            of_tree: outer.and_then(|outer| outer.of_tree.clone()),
            ..Self::default()
        };
        let mut candidates: Vec<_> = files
            .filter_map(|path| Some((path, StateReach::of(path)?)))
            .collect();
        // The order of a listing differs between machines.
        candidates.sort();
        for (path, reach) in candidates {
            match reach {
                StateReach::Tree => found.of_tree = StateFile::at(root, path),
                StateReach::Folder => found.of_folder = StateFile::at(root, path),
                StateReach::Namesake => drop(
                    found
                        .namesakes
                        .insert(paths::without_extension(path).into(), path.into()),
                ),
            }
        }
        let is_empty =
            found.of_tree.is_none() && found.of_folder.is_none() && found.namesakes.is_empty();
        (!is_empty).then(|| Arc::new(found))
    }

    /// The nearest one that speaks for the document at `path`.
    pub fn speaking_for(&self, root: &Root, path: &str) -> Option<StateFile> {
        let namesake = self
            .namesakes
            .get(paths::without_extension(path))
            .and_then(|file| StateFile::at(root, file));
        namesake
            .or_else(|| self.of_tree.clone())
            .or_else(|| self.of_folder.clone())
    }
}

impl StateFile {
    fn at(root: &Root, path: &str) -> Option<Self> {
        let metadata = root
            .path()
            .join(path)
            .symlink_metadata()
            .ok()
            .filter(Metadata::is_file)?;
        Some(Self {
            path: path.into(),
            metadata,
        })
    }
}

/// The names of the files in a folder that could speak for those with these `names`, or below them.
pub fn possible_names(names: &[&str]) -> impl Iterator<Item = String> {
    let namesakes =
        |name: &&str| ["yaml", "yml"].map(|extension| format!("{}.{extension}", paths::stem(name)));
    state_file_names().map(String::from).chain(
        names
            .iter()
            .filter(|name| paths::is_document(name))
            .flat_map(namesakes),
    )
}
