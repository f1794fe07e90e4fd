//! What a packet refers to, and the side file that holds what its closed format has no room for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::tokens::Tokenizer;
use crate::delegate::format::{Artifact, FileKind, Format, Packet, Parsed};

/// The type of a reference to a skill.
pub const SKILL: &str = "skill";

/// A file that a packet refers to, as it was when the packet was built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    /// Its ID in the packet.
    pub id: String,
    /// `skill`, a document's kind, `document` or `file`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its path.
    pub path: String,
    /// Its state, or `current`.
    pub status: String,
    /// The hash of the whole file's text.
    pub hash: String,
    /// The lines to read. None for the whole file.
    pub lines: Vec<LineSpan>,
    /// The cost of reading them.
    pub tokens: usize,
}

/// A run of lines, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LineSpan {
    /// The first line.
    pub start_line: usize,
    /// The last line.
    pub end_line: usize,
}

/// The side file. It is also a valid artifact index for the format's own packet builder.
#[derive(Serialize, Deserialize)]
pub struct SideFile {
    pub coordination_id: String,
    pub context_packet_id: String,
    pub index_revision: i64,
    pub tokenizer: Tokenizer,
    pub limit: usize,
    pub tokens: usize,
    pub artifacts: Vec<Reference>,
}

impl Format for SideFile {
    const KIND: FileKind = FileKind::Index;
}

impl SideFile {
    /// The side file of `packet`, if it has one of ours.
    pub fn of(packet: &Parsed<Packet>) -> Option<Self> {
        let source = &packet.data.created_from;
        let side = packet
            .file
            .folder()
            .child(&source.artifact_index)
            .read_if_valid::<Self>()?
            .data;
        let belongs = side.context_packet_id == packet.data.context_packet_id
            && side.index_revision == source.index_revision;
        belongs.then_some(side)
    }
}

impl Reference {
    /// The path, and the lines if it is not the whole file.
    pub fn place(&self) -> String {
        if self.lines.is_empty() {
            self.path.clone()
        } else {
            format!("{}:{}", self.path, self.line_list())
        }
    }

    pub(super) fn artifact(&self) -> Artifact {
        Artifact {
            artifact_id: self.id.clone(),
            kind: self.kind.clone(),
            path: self.path.clone(),
            status: self.status.clone(),
        }
    }

    /// `3-9,20-31`, or nothing for the whole file.
    pub(super) fn line_list(&self) -> String {
        self.lines
            .iter()
            .map(LineSpan::to_string)
            .collect::<Vec<_>>()
            .join(",")
    }
}

impl fmt::Display for LineSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.start_line, self.end_line)
    }
}
