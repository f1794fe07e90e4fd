//! A stored packet as the prompt that its agent gets.

use serde::Serialize;

use super::excerpt::Excerpt;
use super::prompt;
use super::verify::{self, Reopened, StaleReference};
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
    Ok(show_with(view, &file.read_valid()?, inline, &|_, _| false))
}

/// The same for an agent that works elsewhere. A file is listed by its absolute path if its path
/// and text satisfy `is_only_in_project`.
pub fn show_with(
    view: View,
    packet: &Parsed<Packet>,
    inline: bool,
    is_only_in_project: &dyn Fn(&str, &str) -> bool,
) -> Prompt {
    let Reopened {
        mut current, stale, ..
    } = verify::reopen(view, packet);
    let mut text = if inline {
        prompt::with_text(&packet.data, &current)
    } else {
        for Excerpt {
            reference, text, ..
        } in &mut current
        {
            if is_only_in_project(&reference.path, text) {
                reference.path = view
                    .root()
                    .path()
                    .join(&reference.path)
                    .display()
                    .to_string();
            }
        }
        prompt::with_list(&packet.data, &current, view.tokenizer())
    };
    prompt::write_list(&mut text, "\nSince this packet was built", stale.iter());
    Prompt {
        tokens: view.tokenizer().count(&text),
        text,
        stale,
    }
}
