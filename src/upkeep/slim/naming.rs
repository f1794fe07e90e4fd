//! Names for parts and their files, made of the author's own words.

use super::blocks::{Block, Kind, after_list_marker};
use super::settings::{SETTINGS, is_among};
use crate::base::text;
use crate::document::markdown;

const TOPIC_WORDS: usize = 4;
const FILE_NAME_WORDS: usize = 4;
const FILE_NAME_CHARS: usize = 48;
const NAME_CHARS: usize = 60;

/// A heading without its number, its emoji or a remark in brackets.
pub fn short(title: &str) -> String {
    let title = title.split(" (").next().unwrap_or(title);
    let is_numbering = |word: &&str| !word.contains(char::is_alphabetic);
    let words: Vec<&str> = title.split_whitespace().skip_while(is_numbering).collect();
    let name = if words.is_empty() {
        title.into()
    } else {
        words.join(" ")
    };
    text::one_line(name.trim_end_matches(':'), NAME_CHARS)
}

/// What a stretch without a heading is about, if its largest paragraph or item opens with a name for it.
pub fn topic_of(blocks: &[Block]) -> Option<String> {
    let prose = blocks.iter().filter(|block| {
        matches!(
            block.kind,
            Kind::Paragraph | Kind::Item | Kind::Heading { .. }
        )
    });
    let largest = prose.max_by_key(|block| block.tokens)?;
    let total: usize = blocks.iter().map(|block| block.tokens).sum();
    let opening = markdown::plain_text(after_list_marker(&largest.text).unwrap_or(&largest.text));
    let mut words = Vec::new();
    for word in opening.split_whitespace().take(TOPIC_WORDS + 1) {
        let ends_name =
            word.starts_with(['(', '—', '-']) || is_among(word, &SETTINGS.sentences.fillers);
        if !ends_name {
            words.push(word.trim_end_matches([':', '.', ',']));
        }
        if ends_name || word.ends_with([':', '.', ',']) {
            let is_name = (words.len() > 1 || word.ends_with(':'))
                && words
                    .iter()
                    .all(|word| !word.contains(['(', '.', '/', '=']));
            return (is_name && largest.tokens * 3 >= total).then(|| short(&words.join(" ")));
        }
    }
    None
}

/// The lower-case words of `text`, by which typed names and headings are compared.
pub fn words_of(text: &str) -> Vec<String> {
    let text = text::key(text);
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// A file name for `name`, without its ending.
pub fn file_stem(name: &str) -> String {
    let mut words = words_of(name);
    words.retain(|word| !is_among(word, &SETTINGS.sentences.fillers));
    words.truncate(FILE_NAME_WORDS);
    let stem: String = words.join("-").chars().take(FILE_NAME_CHARS).collect();
    // Hosts and ctxdex give files with these names a meaning, and Windows refuses the others.
    let reserved = [
        "", "agents", "claude", "gemini", "skill", "index", "readme", "handover", "handoff", "con",
        "prn", "aux", "nul",
    ];
    if reserved.contains(&stem.as_str()) {
        format!("{stem}-notes").trim_start_matches('-').into()
    } else {
        stem
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_decoration() {
        assert_eq!(
            short("3.1 🚀 The Dual-Schema Pattern (REQUIRED)"),
            "The Dual-Schema Pattern"
        );
        assert_eq!(file_stem("The Dual-Schema Pattern"), "dual-schema-pattern");
    }

    #[test]
    fn a_file_name_is_never_empty_a_path_or_one_that_hosts_load() {
        assert_eq!(
            ["???", "../../etc", "Agents"].map(file_stem),
            ["notes", "etc", "agents-notes"]
        );
    }
}
