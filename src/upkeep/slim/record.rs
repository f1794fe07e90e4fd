//! The record of what `slim` did, from which it can be taken back in any clone.
//!
//! It is committed with the project, and every later release must read it. docs/slim.md describes
//! the format. Moved text is not in it: that is read back from the parts, edits and all.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lines::without_line_end;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::text;

pub const FILE: &str = ".ctxdex-slim.toml";
const VERSION: u32 = 1;
const HEADER: &str =
    "# Written by ctxdex, so that moved instructions can be put back. Commit it; do not edit it.\n";
const PRINTS_PER_LINE: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// The oldest first.
    #[serde(default, rename = "run")]
    pub runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub goal: usize,
    /// What the costliest session started with afterwards.
    pub total: usize,
    /// The folders that the run made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    #[serde(default, rename = "file")]
    pub files: Vec<ChangedFile>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFile {
    pub path: String,
    /// The print of the whole file before the run.
    pub was: String,
    /// Whether the run left it with CRLF line ends. A clone may have others.
    #[serde(skip_serializing_if = "is_default")]
    pub crlf: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub lacked_last_line_end: bool,
    /// The print of each line that the run left, by which later edits are told from them.
    #[serde(skip_serializing_if = "is_default")]
    pub lines: String,
    #[serde(skip_serializing_if = "is_default")]
    pub links: Vec<Respelling>,
    /// In the order of the file.
    #[serde(rename = "change", skip_serializing_if = "is_default")]
    pub changes: Vec<Change>,
}

/// At one place of a file, lines that the run added and what stood there before.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// How many lines stand above this place, in the file as the run left it.
    pub at: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub added: usize,
    /// The file that took the text.
    #[serde(skip_serializing_if = "is_default")]
    pub part: Option<String>,
    /// The lines between that file's frontmatter and the text.
    #[serde(skip_serializing_if = "is_default")]
    pub head: String,
    /// By how many levels the text's headings were raised.
    #[serde(skip_serializing_if = "is_default")]
    pub raised: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub links: Vec<Respelling>,
    /// What stood here, after the part's text if there is one.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
}

/// A link's destination as the run wrote it, and as it was.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Respelling(pub String, pub String);

impl Record {
    /// The project's record, with the bytes that it was read from.
    pub fn read(root: &Root) -> Result<(Self, Option<Vec<u8>>)> {
        if !root.exists(FILE) {
            return Ok((
                Self {
                    version: VERSION,
                    runs: Vec::new(),
                },
                None,
            ));
        }
        let bytes = root.read_bytes(FILE)?;
        let text = text::decode(FILE, &bytes)?;
        let invalid = |cause: toml::de::Error| {
            let line = text::line_at(&text, cause.span().map_or(0, |span| span.start));
            Error::invalid(format!("{FILE}:{line}: {}", cause.message()))
                .with_hint("restore the file from version control".to_owned())
        };
        let Versioned { version } = toml::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            return Err(Error::invalid(format!(
                "{FILE} has format version {version}, which needs a newer ctxdex"
            )));
        }
        Ok((toml::from_str(&text).map_err(invalid)?, Some(bytes)))
    }

    /// `None` if there is nothing to record.
    pub fn to_text(&self) -> Option<String> {
        let text = toml::to_string(self).expect("the record is plain data");
        (!self.runs.is_empty()).then(|| format!("{HEADER}{text}"))
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// The print of a whole text, whatever its line ends.
pub fn print_of_text(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.replace("\r\n", "\n").as_bytes()))
}

pub fn print_of_line(line: &str) -> String {
    format!("{:06x}", xxh3_64(without_line_end(line).as_bytes()) >> 40)
}

/// The prints of the lines of `text`, as the record holds them.
pub fn prints_of_lines(text: &str) -> String {
    let prints: Vec<String> = text.split_inclusive('\n').map(print_of_line).collect();
    prints
        .chunks(PRINTS_PER_LINE)
        .map(|row| row.join(" ") + "\n")
        .collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
