//! The opening context of a sub-agent, which has one task and needs little else.

use super::{OpeningFile, StartReport};
use crate::base::tokens::Tokenizer;

/// How many of the parent's opening files are named.
const NAMED_FILES: usize = 8;

/// Tells how to find documents, and names what the parent was given.
pub struct SubagentOpening<'a> {
    pub files: Vec<&'a OpeningFile>,
    pub tokenizer: Tokenizer,
}

impl<'a> SubagentOpening<'a> {
    pub fn new(parents: &'a StartReport, tokenizer: Tokenizer) -> Self {
        Self {
            files: parents
                .files
                .iter()
                .chain(&parents.held_back)
                .take(NAMED_FILES)
                .collect(),
            tokenizer,
        }
    }
}
