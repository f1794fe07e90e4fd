//! A document's subject in one short line.

use super::{Document, FileRole};
use crate::base::text;

const BLURB_CHARS: usize = 110;
/// A full stop this early more likely ends an abbreviation or a number than a sentence.
const MIN_SENTENCE_BYTES: usize = 20;

impl Document {
    /// The first sentence of its summary, cut short. Empty for what no page describes.
    pub(crate) fn blurb(&self) -> String {
        let summary = self
            .summary
            .as_deref()
            .filter(|_| self.role != FileRole::Resource)
            .unwrap_or_default();
        // A skill's second sentence says when to use it.
        text::one_line(
            if self.role == FileRole::Skill {
                summary
            } else {
                first_sentence(summary)
            },
            BLURB_CHARS,
        )
    }
}

fn first_sentence(text: &str) -> &str {
    let ends_sentence = |&(at, mark): &(usize, &str)| {
        let after = &text[at + mark.len()..];
        let starts_another = after
            .strip_prefix(' ')
            .is_some_and(|next| next.starts_with(char::is_uppercase));
        at >= MIN_SENTENCE_BYTES && (mark == "。" || starts_another) && !text[..at].ends_with(".g")
    };
    let end = text
        .match_indices(['.', '!', '?', '。'])
        .find(ends_sentence);
    end.map_or(text, |(at, mark)| &text[..at + mark.len()])
}
