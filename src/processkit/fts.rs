//! Reads the query syntax of SQLite's FTS5, to which processkit hands its searches.
//!
//! From the loosest binding to the tightest: `OR`, `AND`, `NOT`, and terms side by side.

use crate::document::words;
use crate::find::syntax::{Sequence, sequence};

const NEAR_DISTANCE: u32 = 10;
const MAX_DEPTH: usize = 64;

pub enum Expression {
    Any(Vec<Expression>),
    All(Vec<Expression>),
    /// The first, less each of the others.
    Without(Vec<Expression>),
    Near(Near),
}

/// Phrases in one column, with at most `distance` words between the first and the last. A phrase
/// on its own is a group of one.
pub struct Near {
    pub phrases: Vec<Phrase>,
    pub distance: u32,
    pub columns: Vec<Column>,
}

#[derive(Default)]
pub struct Phrase {
    pub words: Sequence,
    /// Its words, joined by spaces.
    pub text: String,
    /// Whether the last word may go on.
    pub is_prefix: bool,
    /// Whether it must start its column.
    pub is_initial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Title,
    Body,
    Spec,
    Id,
    Kind,
    State,
}

pub const COLUMNS: [(&str, Column); 6] = [
    ("title", Column::Title),
    ("body", Column::Body),
    ("spec_json", Column::Spec),
    ("id", Column::Id),
    ("kind", Column::Kind),
    ("state", Column::State),
];

impl Expression {
    /// `None` if `text` is not in the syntax.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser {
            rest: text,
            depth: 0,
        };
        let expression = parser.any(&all_columns())?;
        parser.rest.trim().is_empty().then_some(expression)
    }

    /// The words of `text` in a row, of which the last may go on.
    pub fn literal(text: &str) -> Self {
        let mut phrase = Phrase::default();
        phrase.append(text, text.ends_with(char::is_alphanumeric));
        Self::Near(Near {
            phrases: vec![phrase],
            distance: 0,
            columns: all_columns(),
        })
    }

    /// The phrases that count in favour of a document.
    pub fn wanted(&self) -> Vec<&Phrase> {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().flat_map(Self::wanted).collect(),
            Self::Without(parts) => parts[0].wanted(),
            Self::Near(near) => near.phrases.iter().collect(),
        }
    }
}

impl Phrase {
    /// How many words it has.
    pub fn len(&self) -> u32 {
        self.text.split_whitespace().count() as u32
    }

    fn append(&mut self, text: &str, is_prefix: bool) {
        let start = self.len();
        self.words.extend(
            sequence(text, is_prefix)
                .into_iter()
                .map(|(at, word)| (start + at, word)),
        );
        self.text = format!("{} {}", self.text, words::normalised(text))
            .trim()
            .into();
        self.is_prefix = is_prefix;
    }
}

fn all_columns() -> Vec<Column> {
    COLUMNS.iter().map(|(_, column)| *column).collect()
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

type Rule<'a> = fn(&mut Parser<'a>, &[Column]) -> Option<Expression>;

impl<'a> Parser<'a> {
    fn any(&mut self, columns: &[Column]) -> Option<Expression> {
        self.joined("OR", Self::all, columns).map(Expression::Any)
    }

    fn all(&mut self, columns: &[Column]) -> Option<Expression> {
        self.joined("AND", Self::without, columns)
            .map(Expression::All)
    }

    fn without(&mut self, columns: &[Column]) -> Option<Expression> {
        self.joined("NOT", Self::side_by_side, columns)
            .map(Expression::Without)
    }

    fn joined(
        &mut self,
        keyword: &str,
        part: Rule<'a>,
        columns: &[Column],
    ) -> Option<Vec<Expression>> {
        let mut parts = vec![part(self, columns)?];
        while self.keyword(keyword) {
            parts.push(part(self, columns)?);
        }
        Some(parts)
    }

    fn side_by_side(&mut self, columns: &[Column]) -> Option<Expression> {
        let mut terms = vec![self.term(columns)?];
        while let Some(term) = self.attempt(|parser| parser.term(columns)) {
            terms.push(term);
        }
        // Beside others, a term of punctuation alone counts for nothing.
        terms.retain(|term| !matches!(term, Expression::Near(near) if near.phrases.is_empty()));
        Some(Expression::All(terms))
    }

    fn term(&mut self, outer: &[Column]) -> Option<Expression> {
        let mut columns = self
            .attempt(Self::column_filter)
            .unwrap_or_else(all_columns);
        columns.retain(|column| outer.contains(column));
        if self.depth < MAX_DEPTH && self.sign('(') {
            self.depth += 1;
            let inner = self.any(&columns)?;
            self.depth -= 1;
            return self.sign(')').then_some(inner);
        }
        let (mut phrases, distance) = match self.attempt(Self::near_group) {
            Some(group) => group,
            None => (
                vec![Phrase {
                    is_initial: self.sign('^'),
                    ..self.phrase()?
                }],
                0,
            ),
        };
        phrases.retain(|phrase| !phrase.words.is_empty());
        Some(Expression::Near(Near {
            phrases,
            distance,
            columns,
        }))
    }

    /// `title:`, `{title body}:`, or either after `-` for all other columns.
    fn column_filter(&mut self) -> Option<Vec<Column>> {
        let (is_negated, is_list) = (self.sign('-'), self.sign('{'));
        let mut named = vec![self.column()?];
        while is_list && !self.sign('}') {
            named.push(self.column()?);
        }
        let mut columns = all_columns();
        columns.retain(|column| named.contains(column) != is_negated);
        self.sign(':').then_some(columns)
    }

    fn column(&mut self) -> Option<Column> {
        let name = self.string()?;
        COLUMNS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, column)| *column)
    }

    fn near_group(&mut self) -> Option<(Vec<Phrase>, u32)> {
        (self.keyword("NEAR") && self.sign('(')).then_some(())?;
        let phrases = std::iter::from_fn(|| self.attempt(Self::phrase)).collect();
        let distance = if self.sign(',') {
            self.bareword()?.parse().ok()?
        } else {
            NEAR_DISTANCE
        };
        self.sign(')').then_some((phrases, distance))
    }

    fn phrase(&mut self) -> Option<Phrase> {
        let mut phrase = Phrase::default();
        loop {
            phrase.append(self.string()?, self.sign('*'));
            if !self.sign('+') {
                return Some(phrase);
            }
        }
    }

    fn string(&mut self) -> Option<&'a str> {
        if !self.sign('"') {
            return self
                .bareword()
                .filter(|word| !["AND", "OR", "NOT"].contains(word));
        }
        // A doubled quote stands for one, which is no part of any word.
        let end = self.rest.replace("\"\"", "  ").find('"')?;
        let quoted = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Some(quoted)
    }

    fn bareword(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_');
        let word;
        (word, self.rest) = text.split_at(end.unwrap_or(text.len()));
        (!word.is_empty()).then_some(word)
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|parser| parser.bareword().filter(|word| *word == keyword))
            .is_some()
    }

    fn sign(&mut self, sign: char) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(sign)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Reads on only if `rule` succeeds.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        rule(&mut ahead).inspect(|_| *self = ahead)
    }
}
