//! A stored packet as the prompt that its agent gets.

use serde::Serialize;

use super::prompt;
use super::verify::{self, StaleReference};
use crate::base::error::Result;
use crate::delegate::format::{Packet, Parsed, RunFile};
use crate::index::View;

/// The answer of [`show_packet`].
#[derive(Clone, Debug, Serialize)]
pub struct Prompt {
    /// The assignment.
    pub text: String,
    /// Its cost.
    pub tokens: usize,
    /// The references that are not what they were. The text names them, and inlines none.
    pub stale: Vec<StaleReference>,
}

/// A packet's assignment, with a list of what to read or, if `inline`, with that text itself.
pub fn show_packet(view: View, file: &RunFile, inline: bool) -> Result<Prompt> {
    let packet: Parsed<Packet> = file.read_valid()?;
    let reopened = verify::reopen(view, &packet);
    let mut text = if inline {
        prompt::with_text(&packet.data, &reopened.current)
    } else {
        prompt::with_list(&packet.data, &reopened.current, view.tokenizer())
    };
    prompt::write_list(&mut text, "\nSince this packet was built", reopened.stale.iter());
    Ok(Prompt { tokens: view.tokenizer().count(&text), text, stale: reopened.stale })
}
