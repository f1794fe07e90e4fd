//! `packet build`: the references that a role needs for an objective, within a token cap.

use std::fmt;

use serde::Serialize;

use super::file::{Parsed, RunFile};
use super::formats::{CreatedFrom, Packet, PacketKind, ReviewContract, SCHEMA_VERSION, id_from, short_hash};
use super::reference::{Reference, SideFile};
use super::roles::RoleDefaults;
use super::rules::FileKind;
use super::select::Selection;
use super::show::{CONSTRAINT, CRITERION};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::text::{counted, thousands, unbroken};
use crate::base::tokens::Tokenizer;
use crate::find::filter::Filter;
use crate::index::View;

const STOCK_INSTRUCTION: &str = "If you need more than this, say so in your result; do not widen the scope.";
const STOCK_OMISSION: &str = "The conversation so far, and other agents' reasoning.";

/// The packet to build. Whatever is not set comes from the role's defaults.
#[derive(Clone, Debug, Default)]
pub struct PacketRequest {
    /// Who it is for, such as `implementer`.
    pub role: String,
    /// What they are to do, in plain prose.
    pub objective: String,
    /// The most that the assignment and all that it refers to may cost.
    pub tokens: Option<usize>,
    /// Where to write it. With none, nothing is written.
    pub output: Option<RunFile>,
    /// What must be in it: files or documents, each perhaps with `:10-40` or `#Section`.
    pub include: Vec<String>,
    /// The work that a review is about. It is included too.
    pub targets: Vec<String>,
    /// The evidence for that work. It is included too.
    pub evidence: Vec<String>,
    /// A source file. What applies to it or mentions it is chosen first.
    pub for_path: Option<String>,
    /// Which documents may be chosen. Private ones never are.
    pub filter: Filter,
    /// What the work may change.
    pub allowed_paths: Vec<String>,
    /// What it may neither see nor change, besides the role's own.
    pub forbidden_paths: Vec<String>,
    /// What must hold when it is done.
    pub criteria: Vec<String>,
    /// What it must keep to.
    pub constraints: Vec<String>,
    /// Anything else to tell it.
    pub instructions: Vec<String>,
    /// The roster, which must have the role. By default, the one in the run's folder.
    pub roster: Option<RunFile>,
    /// The packet's ID.
    pub id: Option<String>,
    /// The run's ID. By default, the roster's, or the name of the run's folder.
    pub run_id: Option<String>,
}

/// The answer to [`build_packet`].
#[derive(Clone, Debug, Serialize)]
pub struct PacketReport {
    /// The file, if one was written.
    pub path: Option<String>,
    /// The cost of the assignment with all that it refers to.
    pub tokens: usize,
    /// The cap.
    pub limit: usize,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// What it refers to.
    pub references: Vec<Reference>,
    /// The content of the `context_packet.json`.
    pub packet: serde_json::Value,
    /// The assignment, as [`show_packet`] gives it.
    pub prompt: String,
    /// What was left out, and anything else worth knowing.
    pub notes: Vec<String>,
    #[serde(skip)]
    tokenizer: Tokenizer,
}

/// Builds a `context_packet.json`, and the side file that holds its lines, hashes and costs.
pub fn build_packet(view: View, request: &PacketRequest) -> Result<PacketReport> {
    // A packet is passed on, so what its author may see does not count.
    let view = view.with_private(false);
    let file = match &request.output {
        Some(output) => output.clone(),
        None => RunFile::inside(view.root(), &FileKind::Packet.file_name())?,
    };
    let side_file = file.folder().child(&format!("{}.index.json", paths::stem(file.name())));
    let role = RoleDefaults::of(&request.role, view.config())?;
    let limit = request.tokens.unwrap_or(role.tokens);
    let packet = bare_packet(view, request, &role, &file, &side_file)?;

    let mut selection = Selection::new(view, packet, file.run_folder(), limit)?;
    let targets = selection.name_all(&request.targets)?;
    let evidence = selection.name_all(&request.evidence)?;
    selection.name_all(&request.include)?;
    set_review(&mut selection.packet, request, role.packet_kind, targets, evidence);
    let mut notes = selection.add_matches(request, &role)?;
    if !role.is_known {
        notes.push(format!("No config is about the role {}, so the general defaults apply.", request.role));
    }
    if role.packet_kind == PacketKind::Review && request.targets.is_empty() {
        notes.push("With no --target to review, this is a packet of kind `task`.".into());
    }

    let (tokens, prompt, tokenizer) = (selection.cost(), selection.prompt(false), view.tokenizer());
    let (packet, references) = selection.finish();
    let side = SideFile {
        coordination_id: packet.coordination_id.clone(),
        context_packet_id: packet.context_packet_id.clone(),
        index_revision: packet.created_from.index_revision,
        tokenizer,
        limit,
        tokens,
        artifacts: references,
    };
    let packet = Parsed::draft(&file, &packet)?.record;
    if request.output.is_some() {
        file.claim(FileKind::Packet)?;
        side_file.claim(FileKind::Index)?;
        side_file.write(&Parsed::draft(&side_file, &side)?.record)?;
        file.write(&packet)?;
    }
    Ok(PacketReport {
        path: request.output.as_ref().map(RunFile::to_string),
        tokens,
        limit,
        estimated: tokenizer.is_estimate(),
        references: side.artifacts,
        packet: packet.value,
        prompt,
        notes,
        tokenizer,
    })
}

/// The packet before it has references.
fn bare_packet(
    view: View,
    request: &PacketRequest,
    role: &RoleDefaults,
    file: &RunFile,
    side_file: &RunFile,
) -> Result<Packet> {
    let (name, objective) = (request.role.trim(), request.objective.trim());
    if name.is_empty() || objective.is_empty() {
        return Err(Error::invalid("a packet needs a role and an objective"));
    }
    let run = file.run_folder();
    let roster = run.roster(request.roster.as_ref())?;
    if let Some(roster) = &roster {
        roster.require(name)?;
    }
    let run_id = request.run_id.clone().or(roster.map(|roster| roster.data.coordination_id));
    let own_id = || id_from(&format!("CP-{name}-{}", short_hash(&[file.reference(), objective].concat())));
    let earlier = side_file.read::<SideFile>().ok().and_then(Result::ok).map(|it| it.data.index_revision);

    let marked =
        [(CRITERION, &request.criteria), (CONSTRAINT, &request.constraints), ("", &request.instructions)];
    let lines =
        marked.into_iter().flat_map(|(mark, texts)| single_lines(texts).map(move |it| [mark, &it].concat()));
    let relative = |patterns: &[String]| -> Result<Vec<String>> {
        let path = |pattern| {
            view.root().relative(pattern).map(|it| if it.is_empty() { "**".into() } else { String::from(it) })
        };
        patterns.iter().map(String::as_str).map(path).collect()
    };
    let allowed = if request.allowed_paths.is_empty() { &role.allowed_paths } else { &request.allowed_paths };
    Ok(Packet {
        schema_version: SCHEMA_VERSION,
        context_packet_id: request.id.clone().unwrap_or_else(own_id),
        coordination_id: run_id.unwrap_or_else(|| run.run_id()),
        packet_kind: PacketKind::Task,
        role: name.into(),
        purpose: objective.into(),
        artifact_refs: Vec::new(),
        allowed_paths: relative(allowed)?,
        forbidden_paths: relative(&[&role.forbidden_paths[..], &request.forbidden_paths].concat())?,
        instructions: lines.chain([STOCK_INSTRUCTION.into()]).collect(),
        omissions: vec![STOCK_OMISSION.into()],
        review_contract: None,
        created_from: CreatedFrom {
            artifact_index: side_file.reference().into(),
            index_revision: earlier.unwrap_or(0).saturating_add(1),
        },
    })
}

/// A review must say what is reviewed, by what measure, and on what evidence. Failing better, the
/// objective is the measure, and the work is its own evidence.
fn set_review(
    packet: &mut Packet,
    request: &PacketRequest,
    kind: PacketKind,
    targets: Vec<String>,
    evidence: Vec<String>,
) {
    packet.packet_kind = match (kind, targets.is_empty()) {
        (PacketKind::Verification, _) => kind,
        (_, true) => PacketKind::Task,
        (_, false) => PacketKind::Review,
    };
    let criteria: Vec<String> = single_lines(&request.criteria).collect();
    packet.review_contract = (!targets.is_empty()).then(|| ReviewContract {
        acceptance_refs: if criteria.is_empty() { vec![packet.purpose.clone()] } else { criteria },
        evidence_refs: if evidence.is_empty() { targets.clone() } else { evidence },
        target_refs: targets,
    });
}

fn single_lines(texts: &[String]) -> impl Iterator<Item = String> {
    texts.iter().map(|text| unbroken(text)).filter(|line| !line.is_empty())
}

impl fmt::Display for PacketReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cost, limit) = (self.tokenizer.label(self.tokens), thousands(self.limit));
        let summary = format!("{}, {cost} of {limit} in all", counted(self.references.len(), "reference"));
        match &self.path {
            Some(path) => {
                writeln!(f, "Wrote {path}: {summary}.")?;
                for reference in &self.references {
                    writeln!(f, "{:>11}  {}", self.tokenizer.label(reference.tokens), reference.place())?;
                }
            }
            None => writeln!(f, "{}\nThat is {summary}.", self.prompt)?,
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
