//! Reads a query. Any text is a valid one.

use fixedbitset::FixedBitSet;
use foldhash::HashSet;

use super::note::Note;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::document::words::{self, Cut, english};
use crate::index::store::postings::Pattern;

/// `net::Pool` and `3.12.4` also count as a whole, beside their words.
const COMPOUND_WEIGHT: f32 = 0.25;
/// Someone who writes `PowerPoint` means neither power nor points.
const PART_WEIGHT: f32 = 0.5;
/// A path in a sentence says where the work is, and less about what it is.
const FOLDER_WEIGHT: f32 = 0.2;
const FILE_NAME_WEIGHT: f32 = 0.5;
const MENTION_WEIGHT: f32 = 0.25;
const REPEAT_BONUS: f32 = 0.4;
/// What words such as "need" and "maybe" count for in a sentence.
const CHATTER_WEIGHT: f32 = 0.1;
/// What the words of a prompt count for that stand outside its request.
const BACKGROUND_WEIGHT: f32 = 0.7;
/// With fewer words than this, people mean exactly those words.
const SENTENCE_WORDS: usize = 3;

/// Words that stand in a row: each one's offset from the first, and what it matches.
pub type Sequence = Vec<(u32, Pattern)>;

#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The query as typed, which may be a document's name.
    pub text: String,
    pub clauses: Vec<Clause>,
    pub excluded: Vec<Sequence>,
    /// How it was read, if that may surprise.
    pub note: Option<Note>,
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
    /// Whether it is a word of conversation, which says nothing about the subject.
    pub is_chatter: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Matcher {
    /// A word that fits any of these.
    Word(Vec<Pattern>),
    Sequence(Sequence),
}

impl Clause {
    /// A clause for `word` in any of its forms.
    pub fn word(word: &str) -> Self {
        Self::new(word, Matcher::Word(vec![any_form(word)]), 1.0)
    }

    /// A clause for the words of `text` in a row.
    pub fn phrase(text: &str) -> Self {
        Self::new(text, Matcher::Sequence(sequence(text, false)), 1.0)
    }

    fn new(typed: &str, matcher: Matcher, weight: f32) -> Self {
        Self {
            typed: typed.into(),
            matcher,
            weight,
            is_required: false,
            is_chatter: false,
        }
    }

    pub fn is_word(&self) -> bool {
        matches!(self.matcher, Matcher::Word(_))
    }

    /// Whether it is a word that was typed in full, and not the start of one.
    pub fn is_whole_word(&self) -> bool {
        matches!(&self.matcher, Matcher::Word(patterns) if !matches!(patterns[..], [Pattern::Prefix(_)]))
    }
}

impl Query {
    /// Reads `"a phrase"`, `-word`, `-"a phrase"` and `prefix*`. All else is words.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with_flags(text, &[])
    }

    /// Like [`Query::parse`], where each of `flags`, such as `-rf`, is a word and no exclusion.
    pub fn parse_with_flags(text: &str, flags: &[&str]) -> Result<Self> {
        let mut query = Self::empty(text)?;
        let text = text.replace(['“', '”'], "\"");
        let mut rest = text.trim_start();
        let mut previous = "";
        while !rest.is_empty() {
            let is_flag = rest
                .split_whitespace()
                .next()
                .is_some_and(|next| flags.contains(&next));
            let starts_operand = |first: char| first.is_alphanumeric() || first == '"';
            let negated = rest
                .strip_prefix('-')
                .filter(|after| !is_flag && after.starts_with(starts_operand));
            let operand = negated.unwrap_or(rest);
            let quoted = operand
                .strip_prefix('"')
                .and_then(|inner| inner.split_once('"'));
            let (term, after) = quoted.unwrap_or_else(|| {
                operand
                    .split_once(char::is_whitespace)
                    .unwrap_or((operand, ""))
            });
            match (negated, quoted) {
                (Some(_), _) => query.excluded.push(exclusion(term)),
                (None, Some(_)) => query.add_phrase(term),
                (None, None) => query.add_term(previous, term, is_prefix(term)),
            }
            (previous, rest) = (term, after.trim_start());
        }
        // With nothing to take them from, `-v` and `-1` are just words.
        if query.clauses.is_empty() {
            let note = (!query.excluded.is_empty()).then_some(Note::ExclusionsSought);
            return Ok(Self {
                note,
                ..Self::prose(&text)?
            });
        }
        Ok(query.without_noise())
    }

    /// Reads plain prose, in which no character is an operator.
    pub fn prose(text: &str) -> Result<Self> {
        let mut query = Self::empty(text)?;
        let mut previous = "";
        for term in text.split_whitespace() {
            query.add_term(previous, term, false);
            previous = term;
        }
        Ok(query.without_noise())
    }

    /// Matches only where the words of `text` stand in a row.
    pub fn phrase(text: &str) -> Result<Self> {
        let mut query = Self {
            text: String::new(),
            ..Self::empty(text)?
        };
        query.add(Clause::phrase(text));
        Ok(query)
    }

    /// Also rewards the documents that name the file `path`.
    pub fn add_mention(&mut self, path: &str) {
        self.add(Clause::new(
            path,
            Matcher::Sequence(sequence(path, false)),
            MENTION_WEIGHT,
        ));
    }

    /// People describe their situation, and then ask. So the words of a question or of the last
    /// sentence count for more than the others.
    pub fn stress_the_request(&mut self) {
        let sentences = self.text.split_inclusive('\n').flat_map(sentences_in);
        let mut sentences: Vec<&str> = sentences.map(str::trim).collect();
        sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
        let last = sentences.pop().unwrap_or_default();
        sentences.retain(|sentence| sentence.ends_with('?'));
        let request = cut(&[&sentences.join(" "), " ", last].concat());
        let request: HashSet<&str> = request.iter().map(|(word, _)| word.as_str()).collect();
        for clause in self.clauses.iter_mut().filter(|clause| clause.is_word()) {
            if !request.contains(clause.typed.as_str()) {
                clause.weight *= BACKGROUND_WEIGHT;
            }
        }
    }

    /// Whether it has enough words to be a description, and not a name or a term.
    pub fn is_sentence(&self) -> bool {
        self.clauses
            .iter()
            .filter(|clause| clause.is_whole_word())
            .count()
            >= SENTENCE_WORDS
    }

    /// Whether it asks for a reason.
    pub fn asks_why(&self) -> bool {
        words::normalised(&self.text)
            .split(' ')
            .any(english::asks_why)
    }

    /// Each two neighbouring words as one, since one person's `set up` or `UTF-8` is another's
    /// `setup` or `utf8`. Numbers stay apart: `3.1` is not `31`.
    pub fn joined_words(&self) -> Vec<String> {
        if !self.excluded.is_empty() {
            return Vec::new();
        }
        let mut words = cut(&self.text);
        words.retain(|(_, cut)| *cut == Cut::Whole);
        let is_clause = |word: &str| {
            let matcher = Clause::word(word).matcher;
            self.clauses.iter().any(|clause| clause.matcher == matcher)
        };
        let pairs = words.windows(2).map(|pair| (&pair[0].0, &pair[1].0));
        let pairs =
            pairs.filter(|(first, _)| first.chars().all(char::is_alphabetic) && is_clause(first));
        let mut joined: Vec<String> = pairs
            .map(|(first, second)| format!("{first}{second}"))
            .collect();
        joined.retain(|word| {
            !is_clause(word) && !english::is_stop_word(word) && !english::is_chatter(word)
        });
        joined.sort();
        joined.dedup();
        joined
    }

    fn empty(text: &str) -> Result<Self> {
        if text.len() > limits::QUERY_BYTES {
            let limit = limits::QUERY_BYTES >> 10;
            return Err(Error::invalid(format!(
                "the query is longer than the limit of {limit} KiB"
            ))
            .with_hint("sum it up in a few sentences"));
        }
        Ok(Self {
            text: text.trim().into(),
            ..Self::default()
        })
    }

    fn add_phrase(&mut self, phrase: &str) {
        for term in phrase.split_whitespace() {
            self.add_words(term, 1.0, false);
        }
        let words = sequence(phrase, false);
        if !words.is_empty() {
            self.clauses.push(Clause {
                is_required: true,
                ..Clause::new(phrase, Matcher::Sequence(words), 1.0)
            });
        }
    }

    /// Adds what stands between two spaces. `previous` is what stood before it.
    fn add_term(&mut self, previous: &str, term: &str, is_prefix: bool) {
        let is_alone = term.len() == self.text.len();
        match as_file_path(term).filter(|_| !is_alone) {
            Some((folders, file_stem)) => {
                self.add_words(folders, FOLDER_WEIGHT, false);
                self.add_words(file_stem, FILE_NAME_WEIGHT, false);
            }
            None => self.add_words(term, 1.0, is_prefix),
        }
        // A short flag means nothing without its command.
        let is_short_flag = term
            .strip_prefix('-')
            .is_some_and(|name| name.starts_with(char::is_alphabetic));
        let compound = if is_short_flag {
            format!("{previous} {term}")
        } else {
            term.into()
        };
        let words = sequence(&compound, is_prefix);
        let is_contraction = term.contains(['\'', '’']) && words.len() == 2;
        if words.len() > 1 && !is_contraction {
            self.add(Clause::new(
                compound.trim(),
                Matcher::Sequence(words),
                COMPOUND_WEIGHT,
            ));
        }
    }

    fn add_words(&mut self, term: &str, weight: f32, is_prefix: bool) {
        let words = cut(term);
        let last_whole = words
            .iter()
            .rposition(|(_, cut)| *cut != Cut::Part)
            .unwrap_or(0);
        for (index, (word, cut)) in words.iter().enumerate() {
            let may_go_on = is_prefix && index >= last_whole;
            let pattern = match cut {
                Cut::Last if follows_pair(&words, index) => continue,
                Cut::Part if may_go_on => continue,
                Cut::Last => Pattern::Prefix(word.clone()),
                _ if may_go_on => Pattern::Prefix(word.clone()),
                _ => any_form(word),
            };
            let weight = if *cut == Cut::Part {
                weight * PART_WEIGHT
            } else {
                weight
            };
            self.add(Clause::new(word, Matcher::Word(vec![pattern]), weight));
        }
    }

    /// A word that is typed twice is more likely to be the subject. A third time adds nothing.
    fn add(&mut self, clause: Clause) {
        match self
            .clauses
            .iter_mut()
            .find(|known| known.matcher == clause.matcher)
        {
            Some(known) => {
                let (higher, lower) = (
                    known.weight.max(clause.weight),
                    known.weight.min(clause.weight),
                );
                known.weight = (higher + REPEAT_BONUS * lower).min(1.0 + REPEAT_BONUS);
            }
            None => self.clauses.push(clause),
        }
    }

    /// Drops stop words, unless the query has nothing else, and plays down chatter.
    fn without_noise(mut self) -> Self {
        let is_sentence = self.is_sentence();
        let is_stop_word =
            |clause: &Clause| clause.is_whole_word() && english::is_stop_word(&clause.typed);
        if !self.clauses.iter().all(is_stop_word) {
            self.clauses.retain(|clause| !is_stop_word(clause));
        }
        for clause in self
            .clauses
            .iter_mut()
            .filter(|clause| clause.is_whole_word())
        {
            let says_little =
                english::is_chatter(&clause.typed) || english::is_stop_word(&clause.typed);
            clause.is_chatter =
                english::is_pleasantry(&clause.typed) || (is_sentence && says_little);
            if clause.is_chatter {
                clause.weight *= CHATTER_WEIGHT;
            }
        }
        self
    }
}

/// People type prompts without capitals, so any full stop before a space ends a sentence.
fn sentences_in(line: &str) -> impl Iterator<Item = &str> {
    let mut is_after_stop = false;
    line.split_inclusive(move |character: char| {
        let ends = is_after_stop && character == ' ';
        is_after_stop = matches!(character, '.' | '?' | '!');
        ends
    })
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
    let is_english = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_english && !english::is_stop_word(word) {
        Pattern::Stem(english::stem(word).into())
    } else {
        Pattern::Exact(word.into())
    }
}

/// The folders and the file's name without its extension, if `term` is the path of a file.
fn as_file_path(term: &str) -> Option<(&str, &str)> {
    const MAX_EXTENSION_BYTES: usize = 5;
    let (folders, name) = term.rsplit_once(['/', '\\'])?;
    // A stack trace puts a line number after the path, and a sentence may end there.
    let name = name.trim_end_matches(|character: char| !character.is_alphabetic());
    let (file_stem, extension) = name.rsplit_once('.')?;
    (extension.len() <= MAX_EXTENSION_BYTES).then_some((folders, file_stem))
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
        && term
            .strip_suffix('*')
            .is_some_and(|start| start.ends_with(char::is_alphanumeric))
}

fn cut(text: &str) -> Vec<(String, Cut)> {
    let mut found = Vec::new();
    words::each(text, |word, cut, _| found.push((word.to_owned(), cut)));
    found
}

fn follows_pair(words: &[(String, Cut)], index: usize) -> bool {
    index > 0 && words[index - 1].1 == Cut::Pair
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(text: &str) -> String {
        let clauses = Query::prose(text).unwrap().clauses;
        let weights = clauses
            .iter()
            .map(|clause| format!("{}={}", clause.typed, clause.weight));
        weights.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn chatter_counts_for_little_in_a_sentence_but_fully_as_a_term() {
        assert_eq!(weights("hey, I need the kiln"), "hey=0.1 need=0.1 kiln=1");
        assert_eq!(weights("get command"), "get=1 command=1");
    }

    #[test]
    fn a_path_counts_for_less_than_the_words_beside_it() {
        assert_eq!(
            weights("kiln src/cool.rs:12"),
            "kiln=1 src=0.2 cool=0.5 src/cool.rs:12=0.25"
        );
    }

    #[test]
    fn a_repeated_word_gains_once() {
        assert_eq!(weights("kiln kilns glaze kiln"), "kiln=1.4 glaze=1");
    }

    #[test]
    fn a_short_flag_is_sought_with_its_command() {
        assert_eq!(weights("rm -rf"), "rm=1 rf=1 rm -rf=0.25");
    }
}
