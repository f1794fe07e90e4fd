//! A packet as the text that its agent gets. This is worded here, since the cap counts it.

use std::fmt::{self, Display};

use super::excerpt::Excerpt;
use super::reference::{Reference, SKILL};
use super::verify::{Drift, StaleReference};
use crate::base::tokens::Tokenizer;
use crate::delegate::format::{Packet, ReviewContract};

/// How lines of `instructions` start that stand for what the format has no field for.
pub const CRITERION: &str = "Acceptance: ";
pub const CONSTRAINT: &str = "Constraint: ";
pub const EXCERPT: &str = "Read only lines ";

impl Packet {
    pub fn criteria(&self) -> impl Iterator<Item = &str> {
        self.instructions
            .iter()
            .filter_map(|line| line.strip_prefix(CRITERION))
    }

    pub fn constraints(&self) -> impl Iterator<Item = &str> {
        self.instructions
            .iter()
            .filter_map(|line| line.strip_prefix(CONSTRAINT))
    }

    /// What the work is judged by: its criteria or, with none, its objective.
    pub fn measures(&self) -> Vec<String> {
        let criteria: Vec<String> = self.criteria().map(String::from).collect();
        if criteria.is_empty() {
            vec![self.purpose.clone()]
        } else {
            criteria
        }
    }

    /// The path of the reference with this ID. Any other name stays as it is.
    pub fn path_of<'a>(&'a self, name: &'a str) -> &'a str {
        let artifact = self
            .artifact_refs
            .iter()
            .find(|artifact| artifact.artifact_id == name);
        artifact.map_or(name, |artifact| &artifact.path)
    }
}

/// The assignment, with a list of what to read.
pub fn with_list(packet: &Packet, excerpts: &[Excerpt], tokenizer: Tokenizer) -> String {
    let mut out = assignment(packet, excerpts);
    let references = excerpts.iter().map(|excerpt| &excerpt.reference);
    let (skills, others): (Vec<_>, Vec<_>) =
        references.partition(|reference| reference.kind == SKILL);
    let row = |reference: &Reference| {
        format!(
            "{} ({})",
            reference.place(),
            tokenizer.label(reference.tokens)
        )
    };
    write_list(&mut out, "Skills to load", skills.into_iter().map(row));
    write_list(&mut out, "Read", others.into_iter().map(row));
    out
}

/// The assignment, with the text that it refers to.
pub fn with_text(packet: &Packet, excerpts: &[Excerpt]) -> String {
    let mut out = assignment(packet, excerpts);
    for excerpt in excerpts {
        out.extend(["\n==> ", &excerpt.reference.path, "\n"]);
        if excerpt.reference.lines.is_empty() {
            out.extend([excerpt.text.trim_end_matches('\n'), "\n"]);
        }
        for &span in &excerpt.reference.lines {
            out.extend([
                &format!("-- lines {span}\n"),
                excerpt.lines(span).trim_end_matches('\n'),
                "\n",
            ]);
        }
    }
    out
}

fn assignment(packet: &Packet, excerpts: &[Excerpt]) -> String {
    let mut out = format!(
        "Role: {}\nObjective: {}\n",
        packet.role,
        packet.purpose.trim()
    );
    write_list(&mut out, "Acceptance criteria", packet.criteria());
    write_list(&mut out, "Constraints", packet.constraints());

    // The references show their own lines, unless the side file is lost.
    let shows_lines = excerpts
        .iter()
        .any(|excerpt| !excerpt.reference.lines.is_empty());
    let is_shown_elsewhere = |line: &str| {
        line.starts_with(CRITERION)
            || line.starts_with(CONSTRAINT)
            || (shows_lines && line.starts_with(EXCERPT))
    };
    write_list(
        &mut out,
        "Instructions",
        packet
            .instructions
            .iter()
            .filter(|line| !is_shown_elsewhere(line)),
    );

    if let Some(contract) = &packet.review_contract {
        write_review(&mut out, packet, contract);
    }
    match packet.allowed_paths.join(", ").as_str() {
        "" => out.push_str("Change no file but your output.\n"),
        "**" => {}
        allowed => out.extend(["Change only: ", allowed, "\n"]),
    }
    if !packet.forbidden_paths.is_empty() {
        out.extend([
            "Neither read nor change: ",
            &packet.forbidden_paths.join(", "),
            "\n",
        ]);
    }
    out
}

/// The terms of a review, but for those that have been said already.
fn write_review(out: &mut String, packet: &Packet, contract: &ReviewContract) {
    let is_said =
        |measure: &str| measure == packet.purpose || packet.criteria().any(|said| said == measure);
    let measures = contract
        .acceptance_refs
        .iter()
        .filter(|measure| !is_said(measure));
    let evidence = contract
        .evidence_refs
        .iter()
        .filter(|name| !contract.target_refs.contains(name));
    write_list(
        out,
        "Under review",
        contract.target_refs.iter().map(|name| packet.path_of(name)),
    );
    write_list(
        out,
        "Judge it by",
        measures.map(|name| packet.path_of(name)),
    );
    write_list(out, "Evidence", evidence.map(|name| packet.path_of(name)));
}

pub fn write_list(out: &mut String, title: &str, items: impl Iterator<Item = impl Display>) {
    let list: String = items.map(|item| format!("- {item}\n")).collect();
    if !list.is_empty() {
        out.extend([title, ":\n", &list]);
    }
}

/// A prompt tells its agent what has become of a reference.
impl Display for StaleReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.drift {
            Drift::Changed => write!(f, "{} has changed", self.path),
            Drift::Moved { to } => write!(f, "{} has moved to {to}", self.path),
            Drift::Gone => write!(f, "{} is gone", self.path),
            Drift::Withheld { cause } => f.write_str(cause),
        }
    }
}
