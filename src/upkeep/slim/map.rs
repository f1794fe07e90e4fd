//! The list of parts that a slimmed file gets: when to read each one, and where it is.

use super::blocks::{Block, Kind, LABEL_LEVEL};
use super::links::{self, Anchors};
use super::parts::Part;
use super::signals::{Matter, StrongSentence};
use super::units;
use crate::base::{paths, text};
use crate::edit::relink::relative_path;

const BEGIN: &str = "<!-- ctxdex:slim:begin -->";
const END: &str = "<!-- ctxdex:slim:end -->";
const HEADING: &str = "Read when needed";
const INTRODUCTION: &str =
    "These files are part of the instructions. Read one before you work on its subject.";

/// The line of the end marker, if an earlier run left a map.
pub fn existing_end(blocks: &[Block]) -> Option<usize> {
    let mut managed = blocks
        .iter()
        .filter(|block| block.kind == Kind::Managed && block.text.contains(BEGIN));
    managed.find_map(|block| {
        Some(block.lines.start + block.text.lines().position(|line| line.trim() == END)?)
    })
}

/// A new map with these `entries`, under a heading as deep as the file's sections.
pub fn around(entries: &str, blocks: &[Block]) -> String {
    let sections = &blocks[units::title_of(blocks).map_or(0, |(index, _)| index + 1)..];
    let levels = sections
        .iter()
        .filter_map(Block::heading)
        .map(|(level, _)| level);
    let level = levels
        .filter(|level| *level < LABEL_LEVEL)
        .min()
        .unwrap_or(2);
    format!(
        "{BEGIN}\n{} {HEADING}\n\n{INTRODUCTION}\n\n{entries}{END}\n",
        "#".repeat(level.into())
    )
}

/// The lines for one part in the map of the file `from`, with the rules that must stay in sight.
/// Those stood in the file `origin`.
pub fn entry(part: &Part, from: &str, origin: &str, rules: &[&StrongSentence]) -> String {
    let link = text::link_destination(&relative_path(paths::parent(from), &part.path));
    let mut entry = format!("- [{}]({link})", as_text(&part.name));
    if !part.topics.is_empty() {
        entry += &format!(", with {}", as_text(&part.topics.join(", ")));
    }
    let is_telling = |folder: &&str| folder.contains('/') && !folder.contains('`');
    if part.matter == Matter::Rules {
        entry += ": general rules";
    } else if let Some(folder) = part.mentions.main_folder().filter(is_telling) {
        entry += &format!(": `{folder}/`");
    }
    entry.push('\n');
    for rule in rules {
        let text = if origin == from {
            rule.text.clone()
        } else {
            links::mend(&rule.text, origin, from, &Anchors::default()).0
        };
        entry.extend([if rule.is_listed { "    - " } else { "  - " }, &text, "\n"]);
    }
    entry
}

/// A name that came out of a code span must not become markup, or an import.
fn as_text(name: &str) -> String {
    let escaped = text::markdown_text(name).replace("\\&", "&");
    let words = escaped.split(' ').map(|word| {
        if word.starts_with('@') {
            format!("`{word}`")
        } else {
            word.into()
        }
    });
    words.collect::<Vec<String>>().join(" ")
}

/// The heading of a part that has none of its own.
pub fn title(part: &Part) -> String {
    format!("# {}\n\n", as_text(&part.name))
}
