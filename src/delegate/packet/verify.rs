//! `packet verify`: whether a packet is valid, and its references are still what they were.

use std::fmt;

use serde::Serialize;

use super::file::{Parsed, RunFile};
use super::formats::{Artifact, Packet};
use super::reference::{Opened, Reference, hash_label};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{ErrorKind, Result};
use crate::base::text::counted;
use crate::delegate::packet::reference;
use crate::index::{Entry, View};

/// The answer to [`verify_packet`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verification {
    /// How many references the packet has.
    pub references: usize,
    /// How it breaks the format.
    pub breaches: Vec<Diagnostic>,
    /// The references that are not what they were.
    pub stale: Vec<StaleReference>,
    /// What could not be checked.
    pub notes: Vec<String>,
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

/// The state of each of a packet's references, and whether its side file vouches for them all.
pub struct Reopened {
    pub references: Vec<Result<Opened, StaleReference>>,
    pub is_recorded: bool,
}

/// Validates a packet of either shape, and compares its references with the files.
pub fn verify_packet(view: View, file: &RunFile) -> Result<Verification> {
    let packet = match file.read()? {
        Ok(packet) => packet,
        Err(breaches) => return Ok(Verification { breaches, ..Verification::default() }),
    };
    let Reopened { references, is_recorded } = reopen(view, &packet);
    let note = format!(
        "{} does not hold this packet's hashes, so an edited file would go unnoticed.",
        packet.data.created_from.artifact_index
    );
    Ok(Verification {
        references: references.len(),
        breaches: Vec::new(),
        stale: references.into_iter().filter_map(Result::err).collect(),
        notes: Vec::from_iter((!is_recorded).then_some(note)),
    })
}

pub(super) fn reopen(view: View, packet: &Parsed<Packet>) -> Reopened {
    let (recorded, run) = (
        reference::side_file(packet).map(|side| side.artifacts).unwrap_or_default(),
        packet.file.run_folder(),
    );
    let record_of = |artifact: &Artifact| recorded.iter().find(|it| it.path == artifact.path);
    let artifacts = &packet.data.artifact_refs;
    let reopen = |artifact: &Artifact| {
        let stale = |drift| StaleReference { path: artifact.path.clone(), drift };
        reopen_one(view, artifact, record_of(artifact), &run).map_err(stale)
    };
    Reopened {
        references: artifacts.iter().map(reopen).collect(),
        is_recorded: artifacts.iter().all(|it| record_of(it).is_some()),
    }
}

fn reopen_one(
    view: View,
    artifact: &Artifact,
    recorded: Option<&Reference>,
    run: &RunFile,
) -> Result<Opened, Drift> {
    let mut opened = match reference::open_reference(view, &artifact.path, run) {
        Ok(opened) => opened,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(whereabouts(view, artifact, recorded));
        }
        Err(error) => return Err(Drift::Withheld { cause: error.to_string() }),
    };
    match recorded {
        Some(recorded) if recorded.hash != opened.reference.hash => return Err(Drift::Changed),
        Some(recorded) => opened.reference = recorded.clone(),
        None => opened.keep_lines(Vec::new(), view.tokenizer()),
    }
    opened.reference.kind.clone_from(&artifact.kind);
    Ok(opened)
}

/// A document is known again by its text or its ID.
fn whereabouts(view: View, artifact: &Artifact, recorded: Option<&Reference>) -> Drift {
    let has_text = |entry: &Entry| recorded.is_some_and(|it| it.hash == hash_label(entry.text_hash()));
    let found = view
        .with_archived(true)
        .entries()
        .filter(|it| it.id() == Some(&artifact.artifact_id) || has_text(it));
    let best = found.min_by_key(|entry| (!has_text(entry), entry.path()));
    best.map_or(Drift::Gone, |entry| Drift::Moved { to: entry.packed_at().unwrap_or(entry.path()).into() })
}

impl Verification {
    /// Whether the packet can be handed over as it is.
    pub fn is_sound(&self) -> bool {
        self.breaches.is_empty() && self.stale.is_empty()
    }
}

impl fmt::Display for StaleReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.drift {
            Drift::Changed => write!(f, "{} has changed", self.path),
            Drift::Moved { to } => write!(f, "{} has moved to {to}", self.path),
            Drift::Gone => write!(f, "{} is gone", self.path),
            Drift::Withheld { cause } => f.write_str(cause),
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.breaches.iter().try_for_each(|breach| writeln!(f, "{}", breach.with_rule_name()))?;
        self.stale.iter().try_for_each(|stale| writeln!(f, "{stale}"))?;
        let references = counted(self.references, "reference");
        match (self.breaches.len(), self.stale.len()) {
            (0, 0) if self.notes.is_empty() => writeln!(f, "Valid, with {references} unchanged.")?,
            (0, 0) => writeln!(f, "Valid, with {references} present.")?,
            (0, stale) => writeln!(f, "Stale: {stale} of {references}. Build the packet again.")?,
            (breaches, _) => writeln!(f, "Not valid: {}.", counted(breaches, "problem"))?,
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
