//! Cuts a document into the passages that are embedded.
//!
//! Only the title and the prose go in, so neither a move nor a change of state, dates or
//! tags makes a new chunk. No tokenizer is involved: every model sees the same chunks.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_128;

use crate::base::text;
use crate::document::Document;

/// The most word pieces in a chunk's passage. Small sentence models are made for up to 256.
const MAX_PIECES: usize = 224;
/// A heading starts a new chunk once this much is gathered. That keeps a chunk to one subject,
/// and an edit from shifting the chunks of later sections.
const ENOUGH_PIECES: usize = MAX_PIECES / 2;
/// The part of a title that is repeated in each chunk.
const TITLE_PIECES: usize = 48;
/// A shorter value in the frontmatter is a label.
const PROSE_BYTES: usize = 30;

/// Names a chunk by its text.
pub type Key = u128;

pub struct Chunk {
    /// What the model reads: the title, then the passage.
    pub text: String,
    /// The passage's bytes in the file.
    pub span: Range<usize>,
}

impl Chunk {
    pub fn key(&self) -> Key {
        xxh3_128(self.text.as_bytes())
    }
}

/// The description, the prose in other fields, then the body. There is always at least one.
pub fn chunks(document: &Document) -> Vec<Chunk> {
    let title = opening(&document.title, TITLE_PIECES);
    let chunk = |passage: &str, span| Chunk {
        text: plain(&format!("{title}: {passage}")),
        span,
    };
    let (body, body_start) = (document.body(), document.body_start);
    let description = document
        .summary
        .as_deref()
        .filter(|_| document.is_described);
    let fields = FieldProse::of(document, description);

    let mut chunks =
        Vec::from_iter(description.map(|text| chunk(opening(text, MAX_PIECES), 0..body_start)));
    chunks.extend(
        passages(&fields.text)
            .into_iter()
            .map(|span| chunk(&fields.text[span.clone()], fields.in_file(span, body_start))),
    );
    chunks.extend(passages(body).into_iter().map(|span| {
        chunk(
            &body[span.clone()],
            body_start + span.start..body_start + span.end,
        )
    }));
    if chunks.is_empty() {
        chunks.push(chunk("", 0..body_start));
    }
    chunks
}

/// The frontmatter's values that read as sentences, one after another.
#[derive(Default)]
struct FieldProse {
    text: String,
    /// Where each value starts: in `text`, and in the file.
    starts: Vec<(usize, usize)>,
}

impl FieldProse {
    fn of(document: &Document, description: Option<&str>) -> Self {
        let frontmatter = &document.outline.text[..document.body_start];
        let line_starts: Vec<usize> = text::lines_with_offsets(frontmatter)
            .map(|(start, _)| start)
            .collect();
        let embedded_whole =
            description.filter(|text| opening(text, MAX_PIECES).len() == text.len());
        let mut prose = Self::default();
        document.fields.each_scalar(&mut |_, value, line| {
            let value = text::one_line(value, value.len());
            let is_prose = value.len() >= PROSE_BYTES && (value.contains(' ') || !value.is_ascii());
            if is_prose && value != document.title && Some(value.as_str()) != embedded_whole {
                prose.starts.push((
                    prose.text.len(),
                    line_starts
                        .get(line.saturating_sub(1))
                        .copied()
                        .unwrap_or(0),
                ));
                prose.text.extend([&value, "\n"]);
            }
        });
        prose
    }

    /// The bytes of the fields that a span of `text` was taken from.
    fn in_file(&self, span: Range<usize>, frontmatter_end: usize) -> Range<usize> {
        let first = self
            .starts
            .partition_point(|(start, _)| *start <= span.start)
            - 1;
        let next = self
            .starts
            .iter()
            .skip(first)
            .find(|(start, _)| *start >= span.end);
        self.starts[first].1..next.map_or(frontmatter_end, |(_, in_file)| *in_file)
    }
}

fn opening(text: &str, pieces: usize) -> &str {
    sentences(text, pieces)
        .scan(0, |total, (span, size)| {
            *total += size;
            (*total <= pieces).then_some(span.end)
        })
        .last()
        .map_or("", |end| &text[..end])
}

fn passages(body: &str) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    let mut gathered = 0;
    for (span, size) in sentences(body, MAX_PIECES).filter(|&(_, size)| size > 0) {
        let new_subject = gathered >= ENOUGH_PIECES && body[span.clone()].starts_with('#');
        match passages.last_mut() {
            Some(passage) if !new_subject && gathered + size <= MAX_PIECES => {
                passage.end = span.end;
                gathered += size;
            }
            _ => {
                passages.push(span);
                gathered = size;
            }
        }
    }
    passages
}

/// Sentences and lines with their estimated word pieces; one that reaches `most` is cut there.
fn sentences(text: &str, most: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (length, size) = first_sentence(&text[start..], most);
        let span = start..start + length;
        start = span.end;
        (length > 0).then_some((span, size))
    })
}

fn first_sentence(text: &str, most: usize) -> (usize, usize) {
    const LETTERS_IN_A_PIECE: usize = 7;
    let (mut pieces, mut letters, mut previous) = (0, 0, ' ');
    for (at, character) in text.char_indices() {
        let after_stop = matches!(previous, '.' | '?' | '!') && character == ' ';
        if after_stop || matches!(previous, '\n' | '。') {
            return (at, pieces);
        }
        let starts_piece = if character.is_ascii_alphanumeric() {
            letters += 1;
            letters % LETTERS_IN_A_PIECE == 1
        } else {
            letters = 0;
            !is_blank(character) && character != previous
        };
        if starts_piece && pieces == most {
            return (at, pieces);
        }
        pieces += usize::from(starts_piece);
        previous = character;
    }
    (text.len(), pieces)
}

/// White space, and Markdown's marks: each would cost the model a token and tell it nothing.
fn is_blank(character: char) -> bool {
    let draws_boxes = ('\u{2500}'..='\u{259f}').contains(&character);
    character.is_whitespace() || draws_boxes || matches!(character, '#' | '*' | '`' | '|' | '_')
}

/// Drops marks and rules, and splits `camelCase`, which the model would read as one unknown word.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars().map(|c| if is_blank(c) { ' ' } else { c }) {
        if previous.is_lowercase() && character.is_uppercase() {
            plain.push(' ');
        }
        if character.is_alphanumeric() || character != previous {
            plain.push(character);
        }
        previous = character;
    }
    plain
}
