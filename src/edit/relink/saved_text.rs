//! A file's text in a form that can be edited and saved again with every other byte as it was.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE, WINDOWS_1252};

use super::{Rewrite, apply};

/// The text has the file's own line ends and byte-order mark.
pub struct SavedText {
    pub text: String,
    form: Form,
}

enum Form {
    /// UTF-8 or any other encoding that spells ASCII alike. A byte that is not UTF-8 is read as
    /// Windows-1252, and the list has the place of each such character.
    Bytes {
        foreign: Vec<Range<usize>>,
    },
    Utf16 {
        is_little_endian: bool,
    },
    /// Damaged UTF-16, UTF-16 with no byte-order mark, or binary data.
    Unknown,
}

impl SavedText {
    pub fn decode(bytes: &[u8]) -> Self {
        let utf16 = Encoding::for_bom(bytes)
            .map(|(encoding, _)| encoding)
            .filter(|found| *found != UTF_8);
        if let Some(encoding) = utf16 {
            let (text, is_damaged) = encoding.decode_without_bom_handling(bytes);
            let is_little_endian = encoding == UTF_16LE;
            let form = if is_damaged {
                Form::Unknown
            } else {
                Form::Utf16 { is_little_endian }
            };
            return Self {
                text: text.into(),
                form,
            };
        }
        if bytes.contains(&0) {
            return Self {
                text: String::from_utf8_lossy(bytes).replace('\0', ""),
                form: Form::Unknown,
            };
        }
        let (mut text, mut foreign) = (String::with_capacity(bytes.len()), Vec::new());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            for character in WINDOWS_1252
                .decode_without_bom_handling(chunk.invalid())
                .0
                .chars()
            {
                foreign.push(text.len()..text.len() + character.len_utf8());
                text.push(character);
            }
        }
        Self {
            text,
            form: Form::Bytes { foreign },
        }
    }

    pub fn can_be_saved(&self) -> bool {
        !matches!(self.form, Form::Unknown)
    }

    /// The file's bytes with `rewrites` made. `None` unless it [can be saved](Self::can_be_saved).
    pub fn encode(&self, rewrites: &[Rewrite]) -> Option<Vec<u8>> {
        match &self.form {
            Form::Bytes { foreign } => Some(self.encode_bytes(foreign, rewrites)),
            Form::Utf16 { is_little_endian } => {
                let to_bytes = if *is_little_endian {
                    u16::to_le_bytes
                } else {
                    u16::to_be_bytes
                };
                Some(
                    apply(&self.text, rewrites)
                        .encode_utf16()
                        .flat_map(to_bytes)
                        .collect(),
                )
            }
            Form::Unknown => None,
        }
    }

    fn encode_bytes(&self, foreign: &[Range<usize>], rewrites: &[Rewrite]) -> Vec<u8> {
        let foreign_in = |span: &Range<usize>| {
            let index_of = |at| foreign.partition_point(|character| character.start < at);
            &foreign[index_of(span.start)..index_of(span.end)]
        };
        let copy = |bytes: &mut Vec<u8>, span: Range<usize>| {
            let mut next = span.start;
            for character in foreign_in(&span) {
                bytes.extend(&self.text.as_bytes()[next..character.start]);
                bytes.extend(&*WINDOWS_1252.encode(&self.text[character.clone()]).0);
                next = character.end;
            }
            bytes.extend(&self.text.as_bytes()[next..span.end]);
        };
        let (mut bytes, mut copied) = (Vec::with_capacity(self.text.len()), 0);
        for Rewrite {
            span, replacement, ..
        } in rewrites
        {
            let Some(replacement) = replacement else {
                continue;
            };
            copy(&mut bytes, copied..span.start);
            let encoding = if foreign_in(span).is_empty() {
                UTF_8
            } else {
                WINDOWS_1252
            };
            bytes.extend(&*encoding.encode(replacement).0);
            copied = span.end;
        }
        copy(&mut bytes, copied..self.text.len());
        bytes
    }
}
