//! The places at which an instruction file can be cut, and those at which it must not be.

use std::ops::Range;

use super::lines::{Lines, is_blank};
use super::settings::{SETTINGS, is_among};
use crate::base::text;
use crate::base::tokens::Tokenizer;
use crate::document::Frontmatter;
use crate::document::markdown::{self, Shape};

/// The level of a paragraph that opens with a bold label, which many files use as a heading.
pub const LABEL_LEVEL: u8 = 7;
const LONGEST_LABEL_WORDS: usize = 8;
const ASIDES: [&str; 6] = ["note", "tip", "warning", "important", "caution", "example"];
/// HTML elements that would be left open by a cut inside them.
const CONTAINERS: [&str; 3] = ["details", "div", "table"];

/// A top-level block or list item, with the blank lines after it.
pub struct Block {
    pub lines: Range<usize>,
    /// With `\n` line ends.
    pub text: String,
    pub tokens: usize,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub enum Kind {
    Heading {
        level: u8,
        title: String,
    },
    Paragraph,
    Item,
    Code {
        is_shell: bool,
    },
    /// All that stands between the markers of another tool, or of the map.
    Managed,
    Other,
}

impl Block {
    pub fn heading(&self) -> Option<(u8, &str)> {
        match &self.kind {
            Kind::Heading { level, title } => Some((*level, title)),
            _ => None,
        }
    }

    /// Whether it is a heading or a label with no other text.
    pub fn is_only_a_heading(&self) -> bool {
        self.heading()
            .is_some_and(|(level, _)| level < LABEL_LEVEL || self.introduces_next())
    }

    /// Whether it ends in a colon or is a bare label, and so makes no sense without what follows.
    pub fn introduces_next(&self) -> bool {
        let text = self.text.trim_end();
        let is_bare_label =
            self.heading().is_some() && text.ends_with("**") && !text.contains('\n');
        is_bare_label || text.trim_end_matches('*').ends_with(':')
    }

    pub fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Code { .. })
    }
}

/// The blocks of a file after its frontmatter. They cover all lines from the first on.
pub fn of_file(file: &Lines, tokenizer: Tokenizer) -> Vec<Block> {
    let whole = file.plain(0..file.len());
    let body_start = Frontmatter::of_markdown(&whole).body_start;
    let line_starts: Vec<usize> = text::lines_with_offsets(&whole)
        .map(|(offset, _)| offset)
        .collect();
    let line_of =
        |offset: usize| line_starts.partition_point(|start| *start <= body_start + offset) - 1;

    let mut found = markdown::structure(&whole[body_start..]).blocks;
    found.dedup_by_key(|block| line_of(block.range.start));
    let starts: Vec<usize> = found
        .iter()
        .map(|block| line_of(block.range.start))
        .collect();
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    let blocks = found
        .iter()
        .zip(&starts)
        .zip(ends)
        .map(|((block, &start), end)| {
            let text = file.plain(start..end);
            Block {
                lines: start..end,
                tokens: tokenizer.count(&text),
                kind: kind_of(block.shape, &text),
                text,
            }
        });
    join_enclosed(blocks.collect())
}

/// Whether text that is added to the file would land inside a fence or a comment that it left open.
pub fn ends_open(blocks: &[Block]) -> bool {
    blocks.last().is_some_and(|last| {
        let probed = markdown::structure(&format!("{}\n# End\n", last.text)).blocks;
        probed
            .last()
            .is_none_or(|block| block.range.start < last.text.len())
    })
}

fn kind_of(shape: Shape, text: &str) -> Kind {
    let first_line = text.lines().next().unwrap_or_default().trim_start();
    if let Shape::Heading(level) = shape {
        let source = if first_line.starts_with('#') {
            first_line
        } else {
            text
        };
        Kind::Heading {
            level,
            title: text::unbroken(&markdown::plain_text(source)),
        }
    } else if shape == Shape::Paragraph {
        label_of(first_line).map_or(Kind::Paragraph, |title| Kind::Heading {
            level: LABEL_LEVEL,
            title,
        })
    } else if first_line.starts_with("```") || first_line.starts_with("~~~") {
        let language = first_line
            .trim_start_matches(['`', '~'])
            .split_whitespace()
            .next();
        Kind::Code {
            is_shell: is_among(language.unwrap_or_default(), &SETTINGS.shells),
        }
    } else if after_list_marker(first_line).is_some() {
        Kind::Item
    } else {
        Kind::Other
    }
}

/// The label in `**Database**:`, `**Database:** text` or `**Workers** (three of them):`.
fn label_of(line: &str) -> Option<String> {
    let (bold, rest) = line.strip_prefix("**")?.split_once("**")?;
    let rest = rest.trim();
    let is_label = bold.ends_with(':') || rest.is_empty() || rest.starts_with([':', '(']);
    let label = markdown::plain_text(bold.trim_end_matches(':'));
    let is_name = !label.ends_with('.')
        && (1..=LONGEST_LABEL_WORDS).contains(&label.split_whitespace().count());
    (is_label && is_name && !ASIDES.contains(&label.to_lowercase().as_str())).then_some(label)
}

/// The text of a line that starts a list item.
pub fn after_list_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_number.len() < line.len() {
        &['.', ')']
    } else {
        &['-', '*', '+']
    };
    after_number
        .strip_prefix(markers)?
        .strip_prefix([' ', '\t'])
        .map(str::trim_start)
}

/// One end of a stretch that cannot be cut.
#[derive(PartialEq)]
struct Marker {
    name: String,
    is_managed: bool,
}

/// Makes one block of all that stands between a pair of markers.
fn join_enclosed(blocks: Vec<Block>) -> Vec<Block> {
    let mut joined: Vec<Block> = Vec::new();
    let mut open: foldhash::HashMap<String, usize> = Default::default();
    for block in blocks {
        let mut lines = block
            .text
            .lines()
            .filter(|line| !is_blank(line) && !block.is_code());
        let first_line = lines.next();
        let last_line = lines.next_back().or(first_line);
        let closing = [first_line, last_line]
            .into_iter()
            .flatten()
            .find_map(closing_marker);
        if let Some(opening) = first_line
            .filter(|line| closing_marker(line).is_none())
            .and_then(opening_marker)
        {
            open.entry(opening.name).or_insert(joined.len());
        }
        joined.push(block);
        let Some(closing) = closing else { continue };
        let Some(start) = open.remove(&closing.name) else {
            continue;
        };
        open.retain(|_, index| *index < start);
        let inside = joined.split_off(start);
        let is_managed =
            closing.is_managed || inside.iter().any(|block| block.kind == Kind::Managed);
        joined.push(Block {
            lines: inside[0].lines.start..inside[inside.len() - 1].lines.end,
            text: inside.iter().map(|block| block.text.as_str()).collect(),
            tokens: inside.iter().map(|block| block.tokens).sum(),
            kind: if is_managed {
                Kind::Managed
            } else {
                Kind::Other
            },
        });
    }
    joined
}

/// Any comment may open a managed block: `<!-- nx start -->`, `<!-- BEGIN nx -->` or `<!-- nx -->`.
fn opening_marker(line: &str) -> Option<Marker> {
    match comment_in(line) {
        Some(comment) => Some(comment_marker(comment)),
        None => tag_marker(line.trim().strip_prefix('<')?)
            .filter(|tag| !line.contains(&format!("</{}", tag.name))),
    }
}

fn closing_marker(line: &str) -> Option<Marker> {
    let Some(comment) = comment_in(line) else {
        return tag_marker(line.trim().strip_prefix("</")?);
    };
    let says = |wanted: &str| words_of(comment).any(|word| word == wanted);
    let closes = comment.starts_with('/') || (says("end") && !says("start") && !says("begin"));
    closes.then(|| comment_marker(comment))
}

fn comment_in(line: &str) -> Option<&str> {
    Some(
        line.trim()
            .strip_prefix("<!--")?
            .strip_suffix("-->")?
            .trim(),
    )
}

/// The two markers of a pair often differ in a version or a warning, so their first word names them.
fn comment_marker(comment: &str) -> Marker {
    let name =
        words_of(comment).find(|word| !["begin", "start", "end", "of"].contains(&word.as_str()));
    Marker {
        name: format!("<!--{}", name.unwrap_or_default()),
        is_managed: true,
    }
}

fn tag_marker(after_bracket: &str) -> Option<Marker> {
    let name = after_bracket.split([' ', '>']).next()?.to_lowercase();
    let is_managed = is_among(&name, &SETTINGS.managed_tags);
    (is_managed || CONTAINERS.contains(&name.as_str())).then_some(Marker { name, is_managed })
}

/// `ctxdex:keep` and `ctxdex:slim` are one word each, so that they pair with no other marker.
fn words_of(comment: &str) -> impl Iterator<Item = String> {
    let comment = comment
        .to_lowercase()
        .replace("ctxdex:keep", "ctxdexkeep")
        .replace("ctxdex:slim", "ctxdexslim");
    let words = comment
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(String::from).collect::<Vec<_>>().into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn managed(text: &str) -> Vec<Range<usize>> {
        let blocks = of_file(&Lines::of(text), Tokenizer::O200k).into_iter();
        blocks
            .filter(|block| block.kind == Kind::Managed)
            .map(|block| block.lines)
            .collect()
    }

    #[test]
    fn pairs_of_markers_enclose_one_block() {
        for (opening, closing) in [
            (
                "<!-- nx configuration start-->",
                "<!-- nx configuration end-->",
            ),
            ("<!-- BEGIN BEADS v:1 -->", "<!-- END BEADS -->"),
            ("<!-- OPENSPEC:START -->", "<!-- OPENSPEC:END -->"),
            ("<!-- toc -->", "<!-- /toc -->"),
            ("<laravel-boost-guidelines>", "</laravel-boost-guidelines>"),
        ] {
            let text =
                format!("Before.\n\n{opening}\n\n## Theirs\n\n- item\n\n{closing}\nAfter.\n");
            assert_eq!(
                managed(&text).first().map(|lines| lines.start),
                Some(2),
                "{opening}"
            );
        }
    }

    #[test]
    fn markers_in_code_or_without_a_partner_enclose_nothing() {
        assert!(managed("```\n<!-- a start -->\n```\n\ntext\n\n<!-- a end -->\n").is_empty());
        assert!(managed("<!-- a start -->\n\ntext\n\n<!-- b end -->\n").is_empty());
    }

    #[test]
    fn a_bold_label_is_a_heading_but_a_bold_sentence_is_not() {
        assert_eq!(
            label_of("**Workers** (`src/workers/`):").as_deref(),
            Some("Workers")
        );
        assert_eq!(
            label_of("**Database:** SQLite").as_deref(),
            Some("Database")
        );
        assert_eq!(
            label_of("**Partial migrations are forbidden.** Do not"),
            None
        );
        assert_eq!(label_of("**Note:** it is slow"), None);
    }
}
