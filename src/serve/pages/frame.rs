//! What surrounds the text of a generated block, and when two blocks say the same.

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::base::root::Root;
use crate::document::generated::Markers;

/// The rule against long lines, which a list of links cannot keep.
const LINE_LENGTH_RULE: &str = "MD013";

/// How a block fits into its file.
#[derive(Clone, Copy)]
pub struct Frame {
    pub markers: Markers,
    /// Whether the file holds nothing else, so that the heading is the file's title.
    pub is_whole_file: bool,
    /// Whether the project runs markdownlint, which would otherwise object to the long lines.
    pub is_linted: bool,
}

impl Frame {
    /// The whole block. Its `paragraphs` are set apart by blank lines, as formatters want them.
    pub fn around(self, heading: &str, paragraphs: &[String]) -> String {
        let Markers { begin, end } = self.markers;
        let heading = format!("{} {heading}", if self.is_whole_file { "#" } else { "##" });
        let paragraphs = paragraphs
            .iter()
            .map(|text| text.trim_end())
            .filter(|text| !text.is_empty());
        let body = [heading.as_str()]
            .into_iter()
            .chain(paragraphs)
            .collect::<Vec<_>>()
            .join("\n\n");
        if self.is_linted {
            format!(
                "{begin}\n<!-- markdownlint-disable {LINE_LENGTH_RULE} -->\n\n{body}\n\n<!-- markdownlint-restore -->\n{end}\n"
            )
        } else {
            format!("{begin}\n\n{body}\n\n{end}\n")
        }
    }

    /// The block for a cap that leaves room for nothing.
    pub fn empty(self) -> String {
        format!("{}\n{}\n", self.markers.begin, self.markers.end)
    }
}

/// Whether the project has a config file of markdownlint's.
pub fn is_linted(root: &Root) -> bool {
    let names = std::fs::read_dir(root.path())
        .into_iter()
        .flatten()
        .flatten();
    names.into_iter().any(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with(".markdownlint")
    })
}

/// Whether two blocks differ only as a formatter's output differs from its input: in white space,
/// escapes, bullets and the like.
pub fn say_the_same(one: &str, other: &str) -> bool {
    meaning(one) == meaning(other)
}

/// The words and link destinations of some Markdown, with a mark where each list item starts.
fn meaning(markdown: &str) -> String {
    let mut meaning = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(text) | Event::Code(text) => meaning.extend(text.split_whitespace()),
            Event::Start(Tag::Item) => meaning.push('\n'),
            Event::Start(Tag::Link {
                link_type: LinkType::Inline,
                dest_url,
                ..
            }) => meaning.extend([" ", &dest_url, " "]),
            _ => {}
        }
    }
    meaning
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_and_destinations_count() {
        let block = "## Index\n\nDocuments:\n- [a\\_b](a.md): see https://example.com \\& more\n";
        assert!(say_the_same(
            block,
            "# Index\n\nDocuments:\n\n*   [a_b](a.md): see <https://example.com>\n    & more\n"
        ));
        assert!(!say_the_same(block, &block.replace("a.md", "b.md")));
        assert!(!say_the_same(block, &block.replace("see", "saw")));
    }
}
