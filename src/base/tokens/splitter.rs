//! Cuts a text into the pieces within which bytes may be joined, by an automaton that `build.rs`
//! derives from the encoding's pattern.

use super::layout::{DEAD, ENDS_PIECE, ENDS_SPACES, START, STATE_MASK};

pub struct Splitter {
    /// For each byte, its column in `transitions`. The last column is for the end of the text.
    pub columns: &'static [u8; 256],
    pub width: usize,
    pub transitions: &'static [[u8; 2]],
}

impl Splitter {
    /// The length of the first piece of `text`.
    pub fn piece_len(&self, text: &str) -> usize {
        let next = |state: u16, column: usize| {
            let row = usize::from(state & STATE_MASK);
            u16::from_le_bytes(self.transitions[row * self.width + column])
        };
        let (mut state, mut matched) = (START, (0, START));
        // The automaton reports each match one byte late.
        for (end, &byte) in text.as_bytes().iter().enumerate() {
            state = next(state, self.columns[usize::from(byte)].into());
            if state & ENDS_PIECE != 0 {
                matched = (end, state);
            } else if state == DEAD {
                break;
            }
        }
        if next(state, self.width - 1) & ENDS_PIECE != 0 {
            return text.len();
        }
        let (end, state) = matched;
        // A run of spaces leaves its last one to the word that follows.
        let is_space_run = end > 1 && state & ENDS_SPACES != 0;
        match is_space_run.then(|| text.floor_char_boundary(end - 1)) {
            Some(shorter) if shorter > 0 => shorter,
            _ => end,
        }
    }
}
