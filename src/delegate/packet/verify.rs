//! Whether a packet is valid, and its references are still what they were.

use foldhash::HashMap;
use serde::Serialize;

use super::excerpt::{Excerpt, Reader};
use super::reference::{Reference, SideFile};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{ErrorKind, Result};
use crate::delegate::format::{Artifact, Packet, Parsed, RunFile, hash_label};
use crate::index::{Entry, View};

/// The answer of [`verify_packet`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// How many references the packet has.
    pub references: usize,
    /// How it breaks the format.
    pub breaches: Vec<Diagnostic>,
    /// The references that are not what they were.
    pub stale: Vec<StaleReference>,
    /// What could not be checked.
    pub notes: Vec<VerifyNote>,
}

/// What could not be checked about a packet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum VerifyNote {
    /// The side file that the packet names does not hold its hashes.
    NoHashes {
        /// That name.
        side_file: String,
    },
}

/// A reference that can no longer be trusted.
#[derive(Clone, Debug, Serialize)]
pub struct StaleReference {
    /// Its path in the packet.
    pub path: String,
    /// What has become of it.
    #[serde(flatten)]
    pub drift: Drift,
}

/// What has become of a referenced file.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Drift {
    /// Its text is different.
    Changed,
    /// It lies elsewhere.
    Moved {
        /// Its path now.
        to: String,
    },
    /// It is nowhere to be found.
    Gone,
    /// It is private, or cannot be read.
    Withheld {
        /// Why.
        cause: String,
    },
}

impl Verification {
    /// Whether the packet can be handed over as it is.
    pub fn is_sound(&self) -> bool {
        self.breaches.is_empty() && self.stale.is_empty()
    }
}

/// Validates a packet of either shape, and compares its references with the files.
pub fn verify_packet(view: View, file: &RunFile) -> Result<Verification> {
    let packet = match file.read::<Packet>()? {
        Ok(packet) => packet,
        Err(breaches) => {
            return Ok(Verification {
                breaches,
                ..Verification::default()
            });
        }
    };
    let reopened = reopen(view, &packet);
    let mut notes = Vec::new();
    if !reopened.has_hashes {
        notes.push(VerifyNote::NoHashes {
            side_file: packet.data.created_from.artifact_index,
        });
    }
    Ok(Verification {
        references: packet.data.artifact_refs.len(),
        breaches: Vec::new(),
        stale: reopened.stale,
        notes,
    })
}

/// A packet's references, as they are now.
pub struct Reopened {
    pub current: Vec<Excerpt>,
    pub stale: Vec<StaleReference>,
    /// Whether the side file vouches for them all.
    pub has_hashes: bool,
}

pub fn reopen(view: View, packet: &Parsed<Packet>) -> Reopened {
    let side_references = SideFile::of(packet)
        .map(|side| side.artifacts)
        .unwrap_or_default();
    let by_path: HashMap<&str, &Reference> = side_references
        .iter()
        .map(|reference| (reference.path.as_str(), reference))
        .collect();
    let run = packet.file.run_folder();
    let reader = Reader::new(view, &run, &packet.data.role);

    let mut reopened = Reopened {
        current: Vec::new(),
        stale: Vec::new(),
        has_hashes: true,
    };
    for artifact in &packet.data.artifact_refs {
        let recorded = by_path.get(artifact.path.as_str()).copied();
        reopened.has_hashes &= recorded.is_some();
        match reopen_one(&reader, artifact, recorded) {
            Ok(excerpt) => reopened.current.push(excerpt),
            Err(drift) => reopened.stale.push(StaleReference {
                path: artifact.path.clone(),
                drift,
            }),
        }
    }
    reopened
}

fn reopen_one(
    reader: &Reader,
    artifact: &Artifact,
    recorded: Option<&Reference>,
) -> Result<Excerpt, Drift> {
    let mut excerpt = reader
        .open(&artifact.path)
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => whereabouts(reader.view, artifact, recorded),
            _ => Drift::Withheld {
                cause: error.to_string(),
            },
        })?;
    match recorded {
        Some(recorded) if recorded.hash != excerpt.reference.hash => return Err(Drift::Changed),
        Some(recorded) => excerpt.reference = recorded.clone(),
        None => excerpt.keep_lines(Vec::new(), reader.view.tokenizer()),
    }
    excerpt.reference.kind.clone_from(&artifact.kind);
    Ok(excerpt)
}

/// A document is known again by its text or, failing that, its ID.
fn whereabouts(view: View, artifact: &Artifact, recorded: Option<&Reference>) -> Drift {
    let has_text =
        |entry: &Entry| recorded.is_some_and(|old| old.hash == hash_label(entry.text_hash()));
    let has_id = |entry: &Entry| entry.id() == Some(&artifact.artifact_id);
    let candidates = view
        .with_archived(true)
        .entries()
        .filter(|entry| has_id(entry) || has_text(entry));
    match candidates.min_by_key(|entry| (!has_text(entry), entry.path())) {
        Some(entry) => Drift::Moved {
            to: entry.packed_at().unwrap_or(entry.path()).into(),
        },
        None => Drift::Gone,
    }
}
