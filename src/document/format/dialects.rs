//! What docs sites add to Markdown: MDX's imports and components, admonitions, and formulas.

use std::borrow::Cow;

use crate::base::text;
use crate::document::fences::Fences;
use crate::document::markdown::{Block, Shape};

/// How an admonition or a formula starts.
const OPENINGS: [&str; 5] = [":::", "!!! ", "??? ", "???+ ", "$$"];
const FORMULA_OPENING: &str = "$$\n";
/// How JavaScript starts in MDX.
const MDX_OPENINGS: [&str; 3] = ["import ", "export ", "{"];
/// A block of its own that hides nothing after it.
const RULE: &str = "___";

/// Keeps what CommonMark takes for a paragraph or a heading, but is none, from becoming a summary
/// or a section. A formula with `=` on a line of its own would be a top heading.
pub fn demote_blocks(body: &str, blocks: &mut [Block], is_mdx: bool) {
    let mdx_openings = if is_mdx { &MDX_OPENINGS[..] } else { &[] };
    let mut formula_end = 0;
    for block in blocks {
        let start = block.range.start;
        let source = body[block.range.clone()].trim_start();
        // Blank lines and underlines can cut one formula into several blocks.
        if start >= formula_end && body[start..].starts_with(FORMULA_OPENING) {
            let inside = start + FORMULA_OPENING.len();
            formula_end = body[inside..]
                .find("$$")
                .map_or(inside, |length| inside + length + 1);
        }
        if start < formula_end
            || OPENINGS
                .iter()
                .chain(mdx_openings)
                .any(|opening| source.starts_with(opening))
        {
            block.shape = Shape::Other;
        }
    }
}

/// `body` with a rule in place of each tag that starts a line, and every offset as it was.
///
/// For CommonMark, such a tag makes HTML of all up to the next blank line. In MDX, a heading or a
/// code fence may follow it at once.
pub fn without_tags(body: &str) -> Cow<'_, str> {
    if !body.contains('<') {
        return body.into();
    }
    let mut masked = String::with_capacity(body.len());
    let mut fences = Fences::default();
    let mut is_in_tag = false;
    for (_, line) in text::lines_with_offsets(body) {
        let content = line.trim();
        let opens_tag = !fences.is_code(line) && starts_with_tag(content);
        if !opens_tag && (!is_in_tag || content.is_empty()) {
            is_in_tag = false;
            masked.push_str(line);
            continue;
        }
        let filler = if opens_tag { RULE } else { "" };
        let indent = &line[..line.len() - line.trim_start().len()];
        masked.extend([
            indent,
            filler,
            &" ".repeat(content.len() - filler.len()),
            &line[indent.len() + content.len()..],
        ]);
        is_in_tag = !content.contains('>');
    }
    masked.into()
}

/// Drops the `{#id}` with which a heading names its own anchor.
pub fn without_heading_id(mut heading: String) -> String {
    if let Some(start) = heading.rfind(" {#").filter(|_| heading.ends_with('}')) {
        heading.truncate(start);
    }
    heading
}

fn starts_with_tag(line: &str) -> bool {
    let name = line
        .strip_prefix('<')
        .map(|rest| rest.trim_start_matches('/'));
    line.len() >= RULE.len()
        && name.is_some_and(|name| name.starts_with(|letter: char| letter.is_ascii_alphabetic()))
}
