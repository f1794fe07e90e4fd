//! The tantivy schema, and the bridge that feeds it words already cut.

use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::document::words::{self, Cut, english};

pub const TOKENIZER: &str = "terms";

const NEXT_POSITION: char = '\n';
const SAME_POSITION: char = '\t';

/// A field of the index. The body holds all of a document's text, title and summary included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Title,
    Summary,
    Body,
    Keys,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Title, Self::Summary, Self::Body, Self::Keys];
    pub const TEXT: [Self; 3] = [Self::Title, Self::Summary, Self::Body];

    pub fn id(self) -> tantivy::schema::Field {
        tantivy::schema::Field::from_field_id(self as u32)
    }
}

pub fn schema() -> Schema {
    let mut schema = Schema::builder();
    for field in Field::ALL {
        let detail = match field {
            Field::Title | Field::Summary => IndexRecordOption::WithFreqs,
            Field::Body => IndexRecordOption::WithFreqsAndPositions,
            Field::Keys => IndexRecordOption::Basic,
        };
        // Ranking uses exact lengths from the table, not tantivy's rounded ones.
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_index_option(detail)
            .set_fieldnorms(false);
        schema.add_text_field(
            &format!("{field:?}"),
            TextOptions::default().set_indexing_options(indexing),
        );
    }
    schema.build()
}

/// One field's terms, each behind a mark that says whether it takes a new position.
#[derive(Default)]
pub struct Terms {
    pub encoded: String,
    pub positions: u32,
    /// The number of words that are no stop words.
    pub length: u32,
}

impl Terms {
    pub fn clear(&mut self) {
        self.encoded.clear();
        (self.positions, self.length) = (0, 0);
    }

    pub fn add_words(&mut self, text: &str) {
        words::each(text, |word, cut, _| {
            self.encoded.push(if cut == Cut::Part {
                SAME_POSITION
            } else {
                NEXT_POSITION
            });
            self.encoded.push_str(word);
            self.positions += u32::from(cut != Cut::Part);
            self.length += u32::from(!english::is_stop_word(word));
        });
    }

    /// For a field without positions, in which no phrase is sought.
    pub fn add_telling_words(&mut self, text: &str) {
        words::each(text, |word, _, _| {
            if !english::is_stop_word(word) {
                self.add_key(word);
                self.length += 1;
            }
        });
    }

    /// The words so far, each with its CamelCase parts.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.encoded
            .as_bytes()
            .split(|byte| char::from(*byte) == NEXT_POSITION)
            .filter(|word| !word.is_empty())
    }

    /// Leaves a position empty, so that no phrase spans it.
    pub fn add_gap(&mut self) {
        self.encoded.push(NEXT_POSITION);
        self.positions += 1;
    }

    pub fn add_key(&mut self, key: &str) {
        self.encoded.push(NEXT_POSITION);
        self.encoded.push_str(key);
    }
}

/// Hands [`Terms::encoded`] to tantivy.
#[derive(Clone, Default)]
pub struct TermReader(Token);

pub struct TermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for TermReader {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.0.reset();
        TermStream {
            rest: text,
            token: &mut self.0,
        }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let is_mark = |byte: &u8| matches!(char::from(*byte), NEXT_POSITION | SAME_POSITION);
        while let Some((&mark, tail)) = self.rest.as_bytes().split_first() {
            let (term, rest) =
                self.rest[1..].split_at(tail.iter().position(is_mark).unwrap_or(tail.len()));
            self.rest = rest;
            self.token.position = self
                .token
                .position
                .wrapping_add(usize::from(char::from(mark) == NEXT_POSITION));
            if !term.is_empty() {
                self.token.text.clear();
                self.token.text.push_str(term);
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
