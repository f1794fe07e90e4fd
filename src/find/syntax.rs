//! Reads a query. Any text is a valid one.

use fixedbitset::FixedBitSet;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::document::words::{self, Cut, english};
use crate::index::store::postings::Pattern;

/// `net::Pool` and `3.12.4` also count as a whole, beside their words.
const COMPOUND_WEIGHT: f32 = 0.25;
/// Someone who writes `PowerPoint` means neither power nor points.
const PART_WEIGHT: f32 = 0.5;

/// Words that stand in a row: each one's offset from the first, and what it matches.
pub type Sequence = Vec<(u32, Pattern)>;

#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The query as typed, which may be a document's name.
    pub text: String,
    pub clauses: Vec<Clause>,
    pub excluded: Vec<Sequence>,
    /// How it was read, if that may surprise.
    pub note: Option<&'static str>,
    /// For each layer, the only documents that may be hits.
    pub among: Option<Vec<FixedBitSet>>,
    /// Whether to rank by meaning too; `None` leaves that to the config.
    pub semantic: Option<bool>,
}

/// One thing that adds to a document's score.
#[derive(Clone, Debug)]
pub struct Clause {
    pub typed: String,
    pub matcher: Matcher,
    pub weight: f32,
    /// Whether it was quoted, so that every hit must have it.
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matcher {
    /// A word that fits any of these.
    Word(Vec<Pattern>),
    Sequence(Sequence),
}

impl Query {
    /// Reads `"a phrase"`, `-word`, `-"a phrase"` and `prefix*`. All else is words.
    pub fn parse(text: &str) -> Result<Self> {
        let mut query = Self::empty(text)?;
        let text = text.replace(['“', '”'], "\"");
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let negated =
                rest.strip_prefix('-').filter(|it| it.starts_with(|c: char| c.is_alphanumeric() || c == '"'));
            let operand = negated.unwrap_or(rest);
            let quoted = operand.strip_prefix('"').and_then(|inner| inner.split_once('"'));
            let (term, after) =
                quoted.unwrap_or_else(|| operand.split_once(char::is_whitespace).unwrap_or((operand, "")));
            match (negated, quoted) {
                (Some(_), _) => query.excluded.push(exclusion(term)),
                (None, Some(_)) => query.add_phrase(term),
                (None, None) => query.add_term(term, is_prefix(term)),
            }
            rest = after.trim_start();
        }
        // With nothing to take them from, `-v` and `-1` are just words.
        if query.clauses.is_empty() {
            let note = "With nothing else to search for, a word after `-` is not excluded but sought.";
            return Ok(Self { note: (!query.excluded.is_empty()).then_some(note), ..Self::prose(&text)? });
        }
        Ok(query.without_stop_words())
    }

    /// Reads plain prose, in which no character is an operator.
    pub fn prose(text: &str) -> Result<Self> {
        let mut query = Self::empty(text)?;
        text.split_whitespace().for_each(|term| query.add_term(term, false));
        Ok(query.without_stop_words())
    }

    /// Matches only where the words of `text` stand in a row.
    pub fn phrase(text: &str) -> Result<Self> {
        let mut query = Self { text: String::new(), ..Self::empty(text)? };
        query.add(text, Matcher::Sequence(sequence(text, false)), 1.0);
        Ok(query)
    }

    /// Each two neighbouring words as one, since one person's `set up` or `UTF-8` is another's
    /// `setup` or `utf8`. Numbers stay apart: `3.1` is not `31`.
    pub fn joined_words(&self) -> Vec<String> {
        let mut words = cut(&self.text);
        words.retain(|(_, cut)| *cut == Cut::Whole);
        let is_clause =
            |word: &str| self.clauses.iter().any(|it| it.matcher == Matcher::Word(vec![any_form(word)]));
        let pairs = words.windows(2).map(|pair| (&pair[0].0, &pair[1].0));
        let pairs = pairs.filter(|(first, _)| first.chars().all(char::is_alphabetic) && is_clause(first));
        let mut joined: Vec<String> = pairs.map(|(first, second)| format!("{first}{second}")).collect();
        joined.retain(|word| self.excluded.is_empty() && !is_clause(word) && !english::is_stop_word(word));
        joined.sort();
        joined.dedup();
        joined
    }

    fn empty(text: &str) -> Result<Self> {
        if text.len() > limits::QUERY_BYTES {
            let limit = limits::QUERY_BYTES >> 10;
            return Err(Error::invalid(format!("the query is longer than the limit of {limit} KiB"))
                .with_hint("sum it up in a few sentences"));
        }
        Ok(Self { text: text.trim().into(), ..Self::default() })
    }

    fn add_phrase(&mut self, phrase: &str) {
        phrase.split_whitespace().for_each(|term| self.add_words(term, false));
        let words = sequence(phrase, false);
        if !words.is_empty() {
            self.clauses.push(Clause {
                typed: phrase.into(),
                matcher: Matcher::Sequence(words),
                weight: 1.0,
                is_required: true,
            });
        }
    }

    fn add_term(&mut self, term: &str, is_prefix: bool) {
        self.add_words(term, is_prefix);
        let words = sequence(term, is_prefix);
        let is_contraction = term.contains(['\'', '’']) && words.len() == 2;
        if words.len() > 1 && !is_contraction {
            self.add(term, Matcher::Sequence(words), COMPOUND_WEIGHT);
        }
    }

    fn add_words(&mut self, term: &str, is_prefix: bool) {
        let words = cut(term);
        for (index, (word, cut)) in words.iter().enumerate() {
            let is_last = words[index + 1..].iter().all(|(_, cut)| *cut == Cut::Part);
            let pattern = match cut {
                Cut::Last if follows_pair(&words, index) => continue,
                Cut::Part if is_prefix && is_last => continue,
                Cut::Last => Pattern::Prefix(word.clone()),
                _ if is_prefix && is_last => Pattern::Prefix(word.clone()),
                _ => any_form(word),
            };
            self.add(word, Matcher::Word(vec![pattern]), if *cut == Cut::Part { PART_WEIGHT } else { 1.0 });
        }
    }

    fn add(&mut self, typed: &str, matcher: Matcher, weight: f32) {
        if self.clauses.iter().all(|clause| clause.matcher != matcher) {
            self.clauses.push(Clause { typed: typed.into(), matcher, weight, is_required: false });
        }
    }

    /// Stop words count only where the query has nothing else.
    fn without_stop_words(mut self) -> Self {
        let is_stop = |clause: &Clause| match &clause.matcher {
            Matcher::Word(patterns) => {
                !matches!(patterns[..], [Pattern::Prefix(_)]) && english::is_stop_word(&clause.typed)
            }
            Matcher::Sequence(_) => false,
        };
        if !self.clauses.iter().all(is_stop) {
            self.clauses.retain(|clause| !is_stop(clause));
        }
        self
    }
}

/// The exact words of `text` in a row; with `is_prefix`, the last may go on.
pub fn sequence(text: &str, is_prefix: bool) -> Sequence {
    let mut words = cut(text);
    words.retain(|(_, cut)| *cut != Cut::Part);
    let pattern = |(index, (word, cut)): (usize, &(String, Cut))| match cut {
        // The pair before holds this character already.
        Cut::Last if follows_pair(&words, index) => None,
        _ if *cut == Cut::Last || (is_prefix && index + 1 == words.len()) => {
            Some((index as u32, Pattern::Prefix(word.clone())))
        }
        _ => Some((index as u32, Pattern::Exact(word.clone()))),
    };
    words.iter().enumerate().filter_map(pattern).collect()
}

/// An English word in any of its forms; anything else as it is.
pub fn any_form(word: &str) -> Pattern {
    match word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase()) && !english::is_stop_word(word)
    {
        true => Pattern::Stem(english::stem(word).into()),
        false => Pattern::Exact(word.into()),
    }
}

fn exclusion(term: &str) -> Sequence {
    match &sequence(term, is_prefix(term))[..] {
        [(_, Pattern::Exact(word))] => vec![(0, any_form(word))],
        words => words.to_vec(),
    }
}

/// `**bold**` and `*.md` are no prefixes.
fn is_prefix(term: &str) -> bool {
    !term.starts_with('*')
        && term.strip_suffix('*').is_some_and(|start| start.ends_with(char::is_alphanumeric))
}

fn cut(text: &str) -> Vec<(String, Cut)> {
    let mut found = Vec::new();
    words::each(text, |word, cut, _| found.push((word.to_owned(), cut)));
    found
}

fn follows_pair(words: &[(String, Cut)], index: usize) -> bool {
    index > 0 && words[index - 1].1 == Cut::Pair
}
