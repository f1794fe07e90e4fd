//! A host's size limits, in the host's own units, and what they cost.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Host;
use super::loaded::Loaded;
use super::survey::PrivacyTest;
use crate::base::text::{self, counted, thousands};
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole};

const NAMED_LOSSES: usize = 8;

/// What a host measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Bytes of UTF-8.
    Bytes,
    /// UTF-16 code units, as JavaScript counts the length of a string.
    Characters,
    /// Lines.
    Lines,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cap {
    pub size: usize,
    pub unit: Unit,
    #[serde(default)]
    pub on: Reach,
    /// Whether a list keeps every name, so that the descriptions share what the names leave.
    #[serde(default)]
    pub keeps_names: bool,
    /// The setting that changes `size`.
    pub setting: Option<String>,
    /// Why the real cap may differ.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// Each file is cut at the cap.
    #[default]
    Each,
    /// A file over the cap is dropped.
    Whole,
    /// The files share the cap, and the last ones lose.
    All,
}

/// Text that a host drops without a word.
#[derive(Clone, Debug, Serialize)]
pub struct Cut {
    /// The file in which the loss starts.
    pub path: String,
    /// The first line that does not arrive whole.
    pub line: usize,
    /// The host's limit.
    pub cap: usize,
    /// What the limit and the excess are measured in.
    pub unit: Unit,
    /// How much is lost.
    pub excess: usize,
    /// The sections lost, in part or whole; none for a private file. For a list of skills, the
    /// files whose descriptions are lost.
    pub lost: Vec<String>,
    /// All of this in a sentence.
    pub message: String,
    /// Whether the loss is from a list of skills or the like, and not from a file's text.
    pub is_of_list: bool,
}

impl Unit {
    pub(crate) fn measure(self, text: &str) -> usize {
        match self {
            Self::Bytes => text.len(),
            Self::Characters => text.encode_utf16().count(),
            Self::Lines => text.lines().count(),
        }
    }

    /// `3 lines`.
    pub(crate) fn amount(self, count: usize) -> String {
        let noun = match self {
            Self::Bytes => "byte",
            Self::Characters => "character",
            Self::Lines => "line",
        };
        counted(count, noun)
    }

    /// The size of what is left of `file`, and the offset at which it passes `room`.
    fn overflow(self, file: &Loaded, room: usize) -> (usize, Option<usize>) {
        let (mut size, mut end, mut before) = (0, None, '\n');
        for (start, piece) in file.pieces() {
            for (offset, c) in piece.char_indices() {
                size += match self {
                    Self::Bytes => c.len_utf8() + usize::from(c == '\n' && file.is_crlf),
                    Self::Characters => c.len_utf16(),
                    Self::Lines => usize::from(before == '\n'),
                };
                end = end.or((size > room).then_some(start + offset));
                before = c;
            }
        }
        (size, end)
    }
}

/// A cap at the size that the host's settings give it.
pub(super) struct Cutter<'a> {
    pub is_private: PrivacyTest<'a>,
    pub host: Host,
    pub cap: &'a Cap,
    pub size: usize,
    /// What the files are, such as `skill`.
    pub noun: &'a str,
}

impl Cutter<'_> {
    /// Shortens `files` as the host would.
    pub fn apply(&self, files: &mut [Loaded]) -> Vec<Cut> {
        let Cap { unit, on, keeps_names, .. } = *self.cap;
        let (mut cuts, mut room) = (Vec::<Cut>::new(), self.size);
        let label_size = |file: &Loaded| file.label.as_ref().map_or(0, |label| unit.measure(label));
        if keeps_names {
            room = room.saturating_sub(files.iter().map(label_size).sum());
        }
        for file in files.iter_mut() {
            if on == Reach::All && !keeps_names {
                let size = label_size(file);
                if size > room
                    && let Some(label) = &mut file.label
                {
                    label.clear();
                }
                room = room.saturating_sub(size);
            }
            let (size, end) = unit.overflow(file, room);
            if let Some(end) = end {
                let (end, excess) = if on == Reach::Whole { (0, size) } else { (end, size - room) };
                file.end = end;
                match cuts.last_mut() {
                    Some(list) if on == Reach::All && file.is_listed() => {
                        list.excess += excess;
                        list.lost.push(file.path.clone());
                    }
                    _ => cuts.push(self.cut(file, excess)),
                }
            }
            if on == Reach::All {
                room = room.saturating_sub(size);
            }
        }
        cuts.into_iter().map(|cut| Cut { message: self.explain(&cut), ..cut }).collect()
    }

    fn cut(&self, file: &Loaded, excess: usize) -> Cut {
        let (line, lost) = match file.is_listed() {
            true => (1, vec![file.path.clone()]),
            false => (text::line_at(&file.text, file.end), self.lost_sections(file)),
        };
        let path = file.path.clone();
        Cut {
            path,
            line,
            cap: self.size,
            unit: self.cap.unit,
            excess,
            lost,
            message: String::new(),
            is_of_list: file.is_listed(),
        }
    }

    fn lost_sections(&self, file: &Loaded) -> Vec<String> {
        if (self.is_private)(&file.path, &file.text) {
            return Vec::new();
        }
        let document =
            Document::parse(&file.path, file.text.clone(), FileRole::Document, Tokenizer::default());
        let sections = document.outline.sections().into_iter();
        sections.filter(|it| it.own.end > file.end).map(|it| it.heading).collect()
    }

    fn explain(&self, cut: &Cut) -> String {
        let (host, noun) = (self.host.title(), self.noun);
        let (cap, excess) = (cut.unit.amount(cut.cap), cut.unit.amount(cut.excess));
        let mut message = match (self.cap.on, cut.is_of_list) {
            (Reach::Whole, _) => format!("{host} skips a file over {cap}, and this one has {excess}"),
            (Reach::Each, false) => format!("{host} reads {cap} of this file, and drops {excess} from here"),
            (Reach::All, false) => {
                format!("{host} reads {cap} of {noun} in all, and drops {excess} from here")
            }
            (Reach::Each, true) => {
                format!("{host} lists {cap} of a {noun}'s description, and drops {excess}")
            }
            (Reach::All, true) => {
                let descriptions = counted(cut.lost.len(), "description");
                format!("{host} caps its {noun} list at {cap}, and drops {excess} of {descriptions}")
            }
        };
        if !cut.is_of_list && !cut.lost.is_empty() {
            message += &format!("; lost: {}", cut.lost[..cut.lost.len().min(NAMED_LOSSES)].join(", "));
            if cut.lost.len() > NAMED_LOSSES {
                message += &format!(" and {} more", thousands(cut.lost.len() - NAMED_LOSSES));
            }
        }
        message.extend(self.cap.note.iter().map(|note| format!(" ({note})")));
        message.extend(self.cap.setting.iter().map(|name| format!(" (its {name} raises the cap)")));
        message
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}
