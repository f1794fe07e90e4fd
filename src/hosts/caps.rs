//! A host's size limits, in the host's own units, and what they cost.

use serde::{Deserialize, Serialize};

use super::Host;
use super::loaded::Loaded;
use super::profile::SourceKind;
use super::settings::Settings;
use super::survey::PrivacyTest;
use crate::base::text;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole};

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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cap {
    pub size: usize,
    pub unit: Unit,
    #[serde(default)]
    pub on: Reach,
    /// Whether a list keeps every name, so that the descriptions share what the names leave.
    #[serde(default)]
    pub keeps_names: bool,
    /// How much of a list's room the host's own entries take.
    #[serde(default)]
    pub reserved: usize,
    /// The setting that changes `size`.
    pub setting: Option<String>,
    pub variant: Option<Variant>,
    /// Why the real cap may differ.
    pub note: Option<String>,
}

/// Another size, which holds if a setting's value starts with one of `starts`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    setting: String,
    starts: Vec<String>,
    unless_ends: String,
    size: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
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

/// Text that a host drops at one of its limits.
#[derive(Clone, Debug)]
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
    /// Whether the loss is from a list of skills or the like, and not from a file's text.
    pub is_of_list: bool,
    /// The host that cuts.
    pub host: Host,
    /// What the files are to it.
    pub kind: SourceKind,
    pub(crate) rule: &'static Cap,
}

impl Cap {
    /// Its size under the host's settings.
    pub fn size_under(&self, settings: &Settings) -> usize {
        let applies = |variant: &&Variant| {
            settings
                .strings(Some(&variant.setting))
                .last()
                .is_some_and(|value| {
                    variant.starts.iter().any(|start| value.starts_with(start))
                        && !value.ends_with(&variant.unless_ends)
                })
        };
        let usual = self
            .variant
            .as_ref()
            .filter(applies)
            .map_or(self.size, |variant| variant.size);
        settings.number(self.setting.as_deref()).unwrap_or(usual)
    }
}

impl Unit {
    pub(crate) fn measure(self, text: &str) -> usize {
        match self {
            Self::Bytes => text.len(),
            Self::Characters => text.encode_utf16().count(),
            Self::Lines => text.lines().count(),
        }
    }

    /// The size of what is left of `file`, and the offset at which it passes `room`.
    fn overflow(self, file: &Loaded, room: usize) -> (usize, Option<usize>) {
        let (mut size, mut end, mut before) = (0, None, '\n');
        for (start, piece) in file.pieces() {
            for (offset, character) in piece.char_indices() {
                size += match self {
                    Self::Bytes => {
                        character.len_utf8() + usize::from(character == '\n' && file.is_crlf)
                    }
                    Self::Characters => character.len_utf16(),
                    Self::Lines => usize::from(before == '\n'),
                };
                end = end.or((size > room).then_some(start + offset));
                before = character;
            }
        }
        (size, end)
    }
}

/// A cap at the size that the host's settings give it.
pub(super) struct Cutter<'a> {
    pub is_private: PrivacyTest<'a>,
    pub host: Host,
    pub kind: SourceKind,
    pub cap: &'static Cap,
    pub size: usize,
}

impl Cutter<'_> {
    /// Shortens `files` as the host would.
    pub fn apply(&self, files: &mut [Loaded]) -> Vec<Cut> {
        if self.cap.on == Reach::All && files.iter().any(Loaded::is_listed) {
            return Vec::from_iter(self.fit_list(files));
        }
        let (mut cuts, mut room) = (Vec::new(), self.size);
        for file in files {
            let (size, overflow) = self.cap.unit.overflow(file, room);
            if overflow.is_some() && self.cap.on == Reach::Whole {
                file.end = 0;
                file.line
                    .iter_mut()
                    .for_each(|line| *line = Default::default());
                cuts.push(self.cut(file, size));
            } else if let Some(end) = overflow {
                file.end = end;
                cuts.push(self.cut(file, size - room));
            }
            if self.cap.on == Reach::All {
                room = room.saturating_sub(size);
            }
        }
        cuts
    }

    /// Takes the description from each file that the list has no room for.
    fn fit_list(&self, files: &mut [Loaded]) -> Option<Cut> {
        let Cap {
            unit,
            keeps_names,
            reserved,
            ..
        } = *self.cap;
        let name_size = |file: &Loaded| match &file.line {
            Some(line) if keeps_names => unit.measure(&line.bare),
            _ => 0,
        };
        let mut room = self
            .size
            .saturating_sub(reserved + files.iter().map(name_size).sum::<usize>());
        let mut list_cut: Option<Cut> = None;
        for file in files.iter_mut().filter(|file| file.end > 0) {
            let needed = unit.measure(&file.sent()) - name_size(file);
            // A list that keeps every name goes on to try the shorter descriptions.
            if needed <= room && (keeps_names || list_cut.is_none()) {
                room -= needed;
                continue;
            }
            let excess = unit.measure(&file.text[..file.end]);
            file.end = 0;
            match &mut list_cut {
                Some(cut) => {
                    cut.excess += excess;
                    cut.lost.push(file.path.clone());
                }
                None => list_cut = Some(self.cut(file, excess)),
            }
        }
        list_cut
    }

    fn cut(&self, file: &Loaded, excess: usize) -> Cut {
        let (line, lost) = if file.is_listed() {
            (1, vec![file.path.clone()])
        } else {
            (
                text::line_at(&file.text, file.end),
                self.lost_sections(file),
            )
        };
        Cut {
            path: file.path.clone(),
            line,
            cap: self.size,
            unit: self.cap.unit,
            excess,
            lost,
            is_of_list: file.is_listed(),
            host: self.host,
            kind: self.kind,
            rule: self.cap,
        }
    }

    fn lost_sections(&self, file: &Loaded) -> Vec<String> {
        if (self.is_private)(&file.path, &file.text) {
            return Vec::new();
        }
        let document = Document::parse(
            &file.path,
            file.text.clone(),
            FileRole::Document,
            Tokenizer::default(),
        );
        let sections = document.outline.sections().into_iter();
        sections
            .filter(|section| section.own.end > file.end)
            .map(|section| section.heading)
            .collect()
    }
}
