//! What a stretch of instructions is, and so how much every task needs it.

use serde::Serialize;

use super::blocks::{Block, Kind, after_list_marker};
use super::lines::is_blank;
use super::settings::{SETTINGS, is_among};
use crate::base::text;
use crate::document::fences::Fences;

/// A longer text is more than a brief, whatever its heading says.
const LONGEST_BRIEF_TOKENS: usize = 500;
/// This much prose may go with a block of commands.
pub const LONGEST_REMARK_TOKENS: usize = 200;

/// What a stretch of instructions is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// The project in brief.
    Overview,
    /// Everyday commands.
    Commands,
    /// Rules that are tied to no place.
    Rules,
    /// Text about certain paths.
    Area,
    /// Anything else.
    Reference,
}

/// A sentence that its author marked as not to be missed.
pub struct StrongSentence {
    /// Counted from 0.
    pub line: usize,
    pub text: String,
    /// Whether it is an item of a list that a strong sentence introduces.
    pub is_listed: bool,
}

impl StrongSentence {
    /// Whether it is about something that an agent can do without touching any file.
    pub fn is_about_an_action(&self) -> bool {
        has_word(&without_code(&self.text), &SETTINGS.sentences.actions)
    }
}

/// What `blocks` are, and their worth to every session: the least worth leaves first.
///
/// `trail` has the headings above them, outermost first, and `paths` is how many they name.
pub fn judge(blocks: &[Block], trail: &[String], paths: usize) -> (Matter, f32) {
    let words = &SETTINGS.headings;
    let tokens: usize = blocks.iter().map(|block| block.tokens).sum();
    let own_heading = trail.last().map_or("", String::as_str);
    let size = tokens as f32 / 2000.0;
    let is_brief = tokens <= LONGEST_BRIEF_TOKENS;

    let is_overview = trail
        .first()
        .is_none_or(|top| has_word(top, &words.overview));
    if is_brief && is_overview && trail.len() <= 2 && !has_word(own_heading, &words.reference) {
        return (Matter::Overview, 6.0 - size);
    }
    if are_everyday_commands(blocks, trail) {
        return (Matter::Commands, 5.0 - size);
    }
    let by_heading = trail.iter().rev().find_map(|heading| {
        let leanings = [
            (is_strong(heading), 3.0),
            (has_word(heading, &words.rules), 0.5),
            (has_word(heading, &words.reference), -1.0),
        ];
        leanings
            .into_iter()
            .find_map(|(applies, leaning)| applies.then_some(leaning))
    });
    let paths_per_hundred_tokens = 100.0 * paths as f32 / tokens.max(1) as f32;
    let worth = 2.0 * directive_share(blocks) + by_heading.unwrap_or(0.0)
        - paths_per_hundred_tokens.min(1.0) / 2.0
        - size;
    let matter = if worth >= 0.5 {
        Matter::Rules
    } else if paths > 0 {
        Matter::Area
    } else {
        Matter::Reference
    };
    (matter, worth)
}

/// Authors put what matters most at the top.
pub fn worth_of_place(tokens_above: usize) -> f32 {
    1.0 / (1.0 + tokens_above as f32 / 500.0)
}

/// Whether `blocks` are mostly commands, under a heading about building, testing and the like.
pub fn are_everyday_commands(blocks: &[Block], trail: &[String]) -> bool {
    let words = &SETTINGS.headings;
    let is_command = |block: &&Block| match block.kind {
        Kind::Code { is_shell } => is_shell,
        Kind::Item => block.text.lines().count() <= 2 && has_command_span(&block.text),
        _ => block.text.starts_with('|') && has_command_span(&block.text),
    };
    let commands: usize = blocks
        .iter()
        .filter(is_command)
        .map(|block| block.tokens)
        .sum();
    let all: usize = blocks.iter().map(|block| block.tokens).sum();
    let has_short_remark = commands > 0
        && all - commands <= LONGEST_REMARK_TOKENS
        && blocks.iter().any(Block::is_code);
    (commands * 2 >= all || has_short_remark)
        && trail
            .iter()
            .any(|heading| has_word(heading, &words.commands))
        && !trail
            .iter()
            .any(|heading| has_word(heading, &words.reference))
}

/// Whether a heading could stand in any project, and so names none of its folders.
pub fn is_common_heading(heading: &str) -> bool {
    let words = &SETTINGS.headings;
    !heading.contains(' ')
        && [
            &words.overview,
            &words.commands,
            &words.rules,
            &words.reference,
        ]
        .iter()
        .any(|stems| has_word(heading, stems))
}

fn has_command_span(text: &str) -> bool {
    let mut spans = text.split('`').skip(1).step_by(2);
    spans.any(|span| {
        span.contains(' ') && span.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
    })
}

fn has_word(heading: &str, stems: &[String]) -> bool {
    let heading = heading.to_lowercase();
    heading
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| stems.iter().any(|stem| word.starts_with(stem)))
}

/// The share of the sentences that tell the reader what to do. Code counts as description.
fn directive_share(blocks: &[Block]) -> f32 {
    let (mut directive, mut all) = (0, 1);
    for block in blocks {
        all += if block.is_code() { block.text.len() } else { 0 };
        for (_, sentence) in sentences(block) {
            all += sentence.len();
            directive += if is_directive(&sentence) {
                sentence.len()
            } else {
                0
            };
        }
    }
    directive as f32 / all as f32
}

fn is_directive(sentence: &str) -> bool {
    let prose = without_code(sentence).to_lowercase();
    is_among(first_word(&prose), &SETTINGS.sentences.imperatives)
        || SETTINGS
            .sentences
            .directives
            .iter()
            .any(|phrase| has_phrase(&prose, phrase))
}

/// The strong rules in `blocks`. One that ends in a colon brings the list after it.
pub fn strong_sentences(blocks: &[Block]) -> Vec<StrongSentence> {
    let mut found = Vec::new();
    let mut is_in_strong_list = false;
    for block in blocks {
        is_in_strong_list &= block.kind == Kind::Item;
        let is_listed = is_in_strong_list;
        for (line, text) in sentences(block) {
            if is_listed || is_strong(&text) {
                is_in_strong_list |=
                    block.kind != Kind::Item && text.trim_end_matches('*').ends_with(':');
                found.push(StrongSentence {
                    line,
                    text,
                    is_listed,
                });
            }
        }
    }
    found
}

fn is_strong(sentence: &str) -> bool {
    let words = &SETTINGS.sentences;
    let prose = without_code(sentence);
    let mut bold = prose.split("**").skip(1).step_by(2).map(str::to_uppercase);
    let has_any =
        |text: &str, phrases: &[String]| phrases.iter().any(|phrase| has_phrase(text, phrase));
    has_any(&prose, &words.strong)
        || has_any(&prose, &words.strong_in_capitals)
        || bold.any(|text| has_any(&text, &words.strong))
        || is_among(first_word(&prose), &words.strong_openings)
}

fn first_word(prose: &str) -> &str {
    prose
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .find(|word| !word.is_empty())
        .unwrap_or_default()
}

/// Code spans become a word that means nothing.
fn without_code(sentence: &str) -> String {
    sentence
        .split('`')
        .step_by(2)
        .collect::<Vec<_>>()
        .join("code")
        .replace('’', "'")
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(phrase).any(|(at, _)| {
        !text[..at].ends_with(joins) && !text[at + phrase.len()..].starts_with(joins)
    })
}

/// The sentences of a block's prose, each on one line, after the line on which its paragraph starts.
fn sentences(block: &Block) -> Vec<(usize, String)> {
    let mut paragraphs: Vec<(usize, String)> = Vec::new();
    let (mut fences, mut continues) = (Fences::default(), false);
    for (number, line) in block.lines.clone().zip(block.text.lines()) {
        let line = line.trim_start_matches([' ', '\t', '>']);
        if fences.is_code(line) || is_blank(line) || line.starts_with("<!--") {
            continues = false;
            continue;
        }
        let item = after_list_marker(line).map(|item| item.trim_start_matches("[ ] "));
        match paragraphs
            .last_mut()
            .filter(|_| continues && item.is_none() && !line.starts_with('|'))
        {
            Some((_, paragraph)) => paragraph.extend([" ", line]),
            None => paragraphs.push((number, item.unwrap_or(line.trim_start_matches('#')).into())),
        }
        continues = true;
    }
    let split = |(number, paragraph): (usize, String)| {
        split_sentences(&text::unbroken(&paragraph))
            .into_iter()
            .map(move |sentence| (number, sentence))
    };
    paragraphs.into_iter().flat_map(split).collect()
}

/// Splits after a full stop that a capital follows, but not inside code, bold text or brackets.
fn split_sentences(paragraph: &str) -> Vec<String> {
    let (mut found, mut start) = (Vec::new(), 0);
    let (mut is_in_code, mut is_in_bold, mut brackets) = (false, false, 0_usize);
    for (at, character) in paragraph.char_indices() {
        match character {
            '`' => is_in_code = !is_in_code,
            _ if is_in_code => {}
            '*' if paragraph[at + 1..].starts_with('*') => is_in_bold = !is_in_bold,
            '(' | '[' => brackets += 1,
            ')' | ']' => brackets = brackets.saturating_sub(1),
            ' ' if !is_in_bold && brackets == 0 => {
                let before = paragraph[start..at].trim_end_matches('*');
                let ends = before.ends_with(['.', '!', '?'])
                    && !before.ends_with("e.g.")
                    && !before.ends_with("i.e.");
                if ends && !paragraph[at + 1..].starts_with(char::is_lowercase) {
                    found.push(paragraph[start..at].to_owned());
                    start = at + 1;
                }
            }
            _ => {}
        }
    }
    found.push(paragraph[start..].to_owned());
    found
}

#[cfg(test)]
mod tests {
    use super::super::blocks;
    use super::super::lines::Lines;
    use super::*;
    use crate::base::tokens::Tokenizer;

    fn strong(text: &str) -> Vec<String> {
        let blocks = blocks::of_file(&Lines::of(text), Tokenizer::O200k);
        strong_sentences(&blocks)
            .into_iter()
            .map(|sentence| sentence.text)
            .collect()
    }

    #[test]
    fn a_strong_rule_is_one_sentence_however_it_is_wrapped() {
        let text = "It is slow. Never run\n`make reset` on a shared host. It never ends.\n\n- You **must not** push.\n";
        assert_eq!(
            strong(text),
            [
                "Never run `make reset` on a shared host.",
                "You **must not** push."
            ]
        );
    }

    #[test]
    fn capitals_in_code_are_no_rule() {
        assert!(
            strong("Set `MODE=NEVER` or RETRY_ALWAYS.\n\n```\n# MUST be set\n```\n").is_empty()
        );
    }

    #[test]
    fn a_strong_lead_in_brings_its_list() {
        assert_eq!(
            strong("NEVER:\n\n- force-push\n- skip hooks\n\nThe rest.\n"),
            ["NEVER:", "force-push", "skip hooks"]
        );
    }
}
