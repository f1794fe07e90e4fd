//! What the reader has already, and need not be sent again.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::Result;
use crate::base::paths;
use crate::document::{Document, FileRole, units};
use crate::find::names;
use crate::find::place::Place;
use crate::hosts::survey;
use crate::index::{Entry, View};

/// Shorter units, such as "Run the tests.", repeat without being repetition.
const MIN_REPEAT_BYTES: usize = 60;

/// The always-load set, and the documents that the caller names.
pub struct Known {
    paths: HashSet<String>,
    fingerprints: HashSet<u64>,
}

impl Known {
    pub fn new(view: View, skipped: &[String]) -> Result<Self> {
        let mut known = Self {
            paths: HashSet::default(),
            fingerprints: HashSet::default(),
        };
        for file in survey::survey_always_loaded(view)?.files {
            let real = view.root().real(&file.path)?;
            // The index has the passages of nearly every such file, which saves parsing it.
            let indexed = view.entry(&real).and_then(|entry| view.outline(entry).ok());
            let outline = indexed.unwrap_or_else(|| {
                let role = FileRole::of(&file.path);
                Document::parse(&file.path, file.text, role, view.tokenizer()).outline
            });
            let units = (0..outline.passages.len())
                .flat_map(|passage| units::of_passage(&outline, passage));
            known
                .fingerprints
                .extend(units.filter_map(|unit| fingerprint(&outline.text[unit.range])));
            known.paths.insert(real.into());
        }
        for reference in skipped {
            let name = Place::parse(view, reference).name;
            known
                .paths
                .insert(if view.root().exists(name) && paths::is_document(name) {
                    view.root().real(name)?.into()
                } else {
                    names::resolve(view.with_archived(true), name)?
                        .path()
                        .into()
                });
        }
        Ok(known)
    }

    pub fn includes(&self, entry: Entry) -> bool {
        self.paths.contains(entry.path())
    }

    pub fn into_fingerprints(self) -> HashSet<u64> {
        self.fingerprints
    }
}

/// Equal for units that differ only in spacing. `None` for a short one.
///
/// Nothing looser counts as repetition, since one word can turn a rule into its opposite.
pub fn fingerprint(unit: &str) -> Option<u64> {
    let unspaced: String = unit.split_whitespace().collect();
    (unspaced.len() >= MIN_REPEAT_BYTES).then(|| xxh3_64(unspaced.as_bytes()))
}
