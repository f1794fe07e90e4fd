//! The places where text may be cut: between blocks, and never inside a code fence.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::base::text;
use crate::document::Outline;
use crate::document::markdown::{self, Shape};
use crate::document::passage::Lead;

/// Shorter blocks, such as headings, repeat without being repetition.
const MIN_REPEAT_BYTES: usize = 60;

/// The blocks that tile one passage. A heading stays with the block after it.
pub fn blocks(outline: &Outline, index: usize, is_markdown: bool) -> Vec<Range<usize>> {
    let range = outline.range(index..index + 1);
    let passage = &outline.text[range.clone()];
    let mut starts: Vec<usize> = if is_markdown && !outline.passages[index].lead.is_frontmatter() {
        let found = markdown::structure(passage).blocks;
        found
            .windows(2)
            .filter(|pair| !matches!(pair[0].shape, Shape::Heading(_)))
            .map(|pair| pair[1].range.start)
            .collect()
    } else {
        plain_starts(passage, outline.passages[index].lead)
    };
    starts.insert(0, 0);
    let ends = starts.iter().skip(1).copied().chain([passage.len()]);
    starts.iter().zip(ends).map(|(start, end)| range.start + start..range.start + end).collect()
}

/// Equal for blocks that differ only in spacing and headings. `None` for a short one.
pub fn fingerprint(block: &str) -> Option<u64> {
    let body = if block.starts_with('#') { block.split_once('\n')?.1 } else { block };
    let words: String = body.split_whitespace().collect();
    (words.len() >= MIN_REPEAT_BYTES).then(|| xxh3_64(words.as_bytes()))
}

/// In YAML or source code, a block starts after a blank line or with a list item.
fn plain_starts(passage: &str, lead: Lead) -> Vec<usize> {
    let (mut starts, mut in_fence, mut after_blank) = (Vec::new(), false, false);
    for (number, (offset, line)) in text::lines_with_offsets(passage).enumerate() {
        let line = line.trim();
        let is_item = lead == Lead::Field && number > 1 && line.starts_with("- ");
        if offset > 0 && !in_fence && !line.is_empty() && (after_blank || is_item) {
            starts.push(offset);
        }
        in_fence ^= (line.matches("```").count() + line.matches("~~~").count()) % 2 == 1;
        after_blank = line.is_empty();
    }
    starts
}
