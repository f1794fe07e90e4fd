//! Keeps new names apart from their neighbours'. The usual disks of macOS and Windows cannot hold
//! two names that differ only in letter case, so a clone there would lose one of the files.

use std::fs;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::root::Root;

/// For each folder looked at, its names, present and planned, by their folded form.
#[derive(Default)]
pub struct Names(HashMap<String, HashMap<String, Vec<String>>>);

impl Names {
    /// Takes `path` and its folders for a new file. A neighbour that `is_leaving` is no obstacle.
    pub fn claim(
        &mut self,
        root: &Root,
        path: &str,
        is_leaving: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for part in paths::ancestors(path).filter(|part| !part.is_empty()) {
            let (folder, name) = (paths::parent(part), paths::name(part));
            let listing = self
                .0
                .entry(folder.into())
                .or_insert_with(|| list(root, folder));
            let spellings = listing.entry(folded(name)).or_default();
            if spellings.iter().any(|spelling| spelling == name) {
                if part != path && root.path().join(part).is_file() {
                    return Err(Error::invalid(format!("a file is in the way of {path}")));
                }
                break;
            }
            let mut neighbours = spellings
                .iter()
                .map(|spelling| paths::join(folder, spelling));
            if let Some(neighbour) = neighbours.find(|neighbour| !is_leaving(neighbour)) {
                return Err(Error::invalid(format!(
                    "{part} would differ from {neighbour} only in letter case"
                )));
            }
            spellings.push(name.into());
        }
        Ok(())
    }
}

/// A folder that does not exist yet has no names.
fn list(root: &Root, folder: &str) -> HashMap<String, Vec<String>> {
    let mut listing: HashMap<String, Vec<String>> = HashMap::default();
    for entry in fs::read_dir(root.path().join(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        listing.entry(folded(&name)).or_default().push(name);
    }
    listing
}

fn folded(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase()
}
