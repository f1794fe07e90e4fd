//! `packet show`: a packet as the prompt that its agent gets.

use std::fmt;

use serde::Serialize;

use super::file::{Parsed, RunFile};
use super::formats::Packet;
use super::reference::{Opened, SKILL};
use super::verify::StaleReference;
use crate::base::error::Result;
use crate::base::tokens::Tokenizer;
use crate::delegate::packet::verify;
use crate::index::View;

/// How lines of `instructions` start that stand for what the format has no field for.
pub const CRITERION: &str = "Acceptance: ";
pub const CONSTRAINT: &str = "Constraint: ";
pub const EXCERPT: &str = "Read only lines ";

/// The answer to [`show_packet`].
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
    let (mut opened, mut stale) = (Vec::new(), Vec::new());
    for reference in verify::reopen(view, &packet).references {
        match reference {
            Ok(current) => opened.push(current),
            Err(drifted) => stale.push(drifted),
        }
    }
    let mut text = prompt(&packet.data, &opened, inline, view.tokenizer());
    write_list(&mut text, "\nSince this packet was built", stale.iter().map(StaleReference::to_string));
    Ok(Prompt { tokens: view.tokenizer().count(&text), text, stale })
}

pub fn prompt(packet: &Packet, references: &[Opened], inline: bool, tokenizer: Tokenizer) -> String {
    let mut out = format!("Role: {}\nObjective: {}\n", packet.role, packet.purpose.trim());
    let marked = |mark| packet.instructions.iter().filter_map(move |line| line.strip_prefix(mark));
    write_list(&mut out, "Acceptance criteria", marked(CRITERION));
    write_list(&mut out, "Constraints", marked(CONSTRAINT));
    // The references below show the lines, unless the side file is lost.
    let shows_lines = references.iter().any(|it| !it.reference.lines.is_empty());
    let shown_elsewhere = [Some(CRITERION), Some(CONSTRAINT), shows_lines.then_some(EXCERPT)];
    let is_plain = |line: &&String| !shown_elsewhere.iter().flatten().any(|mark| line.starts_with(mark));
    write_list(&mut out, "Instructions", packet.instructions.iter().filter(is_plain));
    if let Some(contract) = &packet.review_contract {
        let path_of = |name: &String| {
            packet.artifact_refs.iter().find(|it| it.artifact_id == *name).map_or(name, |it| &it.path).clone()
        };
        let is_said = |name: &&String| **name == packet.purpose || marked(CRITERION).any(|it| it == *name);
        write_list(&mut out, "Under review", contract.target_refs.iter().map(path_of));
        write_list(
            &mut out,
            "Judge it by",
            contract.acceptance_refs.iter().filter(|it| !is_said(it)).map(path_of),
        );
        write_list(
            &mut out,
            "Evidence",
            contract.evidence_refs.iter().filter(|it| !contract.target_refs.contains(it)).map(path_of),
        );
    }
    match packet.allowed_paths.join(", ").as_str() {
        "" => out.push_str("Change no file but your output.\n"),
        "**" => {}
        allowed => out.extend(["Change only: ", allowed, "\n"]),
    }
    if !packet.forbidden_paths.is_empty() {
        out.extend(["Neither read nor change: ", &packet.forbidden_paths.join(", "), "\n"]);
    }
    if inline {
        references.iter().for_each(|opened| write_text(&mut out, opened));
    } else {
        let (skills, others): (Vec<_>, Vec<_>) =
            references.iter().map(|it| &it.reference).partition(|it| it.kind == SKILL);
        for (title, list) in [("Skills to load", skills), ("Read", others)] {
            write_list(
                &mut out,
                title,
                list.iter().map(|it| format!("{} ({})", it.place(), tokenizer.label(it.tokens))),
            );
        }
    }
    out
}

fn write_list(out: &mut String, title: &str, items: impl Iterator<Item = impl fmt::Display>) {
    let list: String = items.map(|item| format!("- {item}\n")).collect();
    if !list.is_empty() {
        out.extend([title, ":\n", &list]);
    }
}

fn write_text(out: &mut String, Opened { reference, text }: &Opened) {
    out.extend(["\n==> ", &reference.path, "\n"]);
    if reference.lines.is_empty() {
        out.extend([text.trim_end_matches('\n'), "\n"]);
    }
    for span in &reference.lines {
        out.extend([&format!("-- lines {span}\n"), span.of(text).trim_end_matches('\n'), "\n"]);
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
