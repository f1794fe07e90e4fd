//! Builds a packet, and the side file that holds its lines, hashes and costs.

use serde::Serialize;

use super::excerpt::{Excerpt, Reader};
use super::prompt::{self, CONSTRAINT, CRITERION, EXCERPT};
use super::reference::{Reference, SideFile};
use super::roles::RoleDefaults;
use super::select::Selection;
use super::verify;
use crate::base::error::{Error, Result};
use crate::base::paths::{self, PathSet};
use crate::base::root::Root;
use crate::base::text::unbroken;
use crate::base::tokens::Tokenizer;
use crate::delegate::format::{
    CreatedFrom, Packet, PacketKind, Parsed, ReviewContract, RunFile, SCHEMA_VERSION, id_from,
    short_hash,
};
use crate::edit::Plan;
use crate::find::filter::Filter;
use crate::index::View;
use crate::serve::load::LoadNote;

const STOCK_INSTRUCTION: &str =
    "If you need more than this, say so in your result; do not widen the scope.";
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

/// The answer of [`build_packet`](crate::delegate::run::build_packet).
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
    /// The assignment, as [`show_packet`](super::show_packet) gives it.
    pub prompt: String,
    /// What was left out, and anything else worth knowing.
    pub notes: Vec<PacketNote>,
    /// What the tokens were counted with.
    #[serde(skip)]
    pub tokenizer: Tokenizer,
}

/// Something worth knowing about how a packet was filled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PacketNote {
    /// How the objective was matched.
    Matching(LoadNote),
    /// The best documents that were left out, each with its cost.
    NextBest(Vec<String>),
    /// Nothing was added to what was named.
    NoOtherMatch,
    /// No config is about this role.
    UnknownRole(String),
    /// The role reviews, but was given nothing to review.
    NoTarget,
}

/// A packet that is built, and not yet written.
pub struct Draft {
    pub packet: Parsed<Packet>,
    pub side: Parsed<SideFile>,
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<PacketNote>,
}

impl Draft {
    pub fn new(view: View, request: &PacketRequest, file: &RunFile) -> Result<Self> {
        let side_file = side_file(file);
        let role = RoleDefaults::of(&request.role, view.config())?;
        let limit = request.tokens.unwrap_or(role.tokens);
        let packet = bare_packet(view.root(), request, &role, file, &side_file)?;
        // A faulty glob is refused now, and not when the work comes back.
        PathSet::new(&packet.allowed_paths)?;
        let forbidden = PathSet::new(&with_link_targets(view.root(), &packet.forbidden_paths))?;
        let run = file.run_folder();
        let reader = Reader::new(view.without(&forbidden), &run, request.role.trim());

        let mut selection = Selection::new(reader, packet, limit);
        let targets = selection.add_named(&request.targets)?;
        let evidence = selection.add_named(&request.evidence)?;
        selection.add_named(&request.include)?;
        set_review(&mut selection.packet, role.packet_kind, targets, evidence);
        let mut notes = selection.add_matches(request, &role)?;
        if !role.is_known {
            notes.push(PacketNote::UnknownRole(request.role.clone()));
        }
        if role.packet_kind == PacketKind::Review && request.targets.is_empty() {
            notes.push(PacketNote::NoTarget);
        }

        let tokens = selection.cost();
        let (packet, excerpts) = selection.finish();
        let side = SideFile {
            coordination_id: packet.coordination_id.clone(),
            context_packet_id: packet.context_packet_id.clone(),
            index_revision: packet.created_from.index_revision,
            tokenizer: view.tokenizer(),
            limit,
            tokens,
            artifacts: excerpts
                .iter()
                .map(|excerpt| excerpt.reference.clone())
                .collect(),
        };
        Ok(Self {
            packet: Parsed::draft(file, &packet)?,
            side: Parsed::draft(&side_file, &side)?,
            excerpts,
            notes,
        })
    }

    /// The very packet that another agent got, for a rival.
    pub fn copy_of(view: View, original: &Parsed<Packet>, file: &RunFile) -> Result<Self> {
        let reopened = verify::reopen(view, original);
        let (Some(side), []) = (SideFile::of(original), &reopened.stale[..]) else {
            let message = format!(
                "{} is stale or has no side file, so give the objective to build a new one",
                original.file
            );
            return Err(Error::invalid(message));
        };
        let side_file = side_file(file);
        let mut packet = original.data.clone();
        packet.context_packet_id = packet_id(&packet.role, &packet.purpose, file);
        packet.created_from.artifact_index = side_file.reference().into();
        let side = SideFile {
            context_packet_id: packet.context_packet_id.clone(),
            ..side
        };
        Ok(Self {
            packet: Parsed::draft(file, &packet)?,
            side: Parsed::draft(&side_file, &side)?,
            excerpts: reopened.current,
            notes: Vec::new(),
        })
    }

    /// Whether this is the assignment in `present`, with at most its stale references renewed.
    pub fn renews(&self, view: View, present: &Parsed<Packet>) -> bool {
        let (old, new) = (&present.data, &self.packet.data);
        let terms = |packet: &Packet| {
            let instructions = packet
                .instructions
                .iter()
                .filter(|line| !line.starts_with(EXCERPT));
            (
                [
                    &packet.context_packet_id,
                    &packet.coordination_id,
                    &packet.role,
                    &packet.purpose,
                ]
                .map(String::clone),
                [&packet.allowed_paths, &packet.forbidden_paths].map(Vec::clone),
                instructions.cloned().collect::<Vec<_>>(),
                packet.review_contract.clone(),
            )
        };
        let paths = |packet: &Packet| {
            Vec::from_iter(
                packet
                    .artifact_refs
                    .iter()
                    .map(|artifact| artifact.path.clone()),
            )
        };
        terms(old) == terms(new)
            && (paths(old) == paths(new) || !verify::reopen(view, present).stale.is_empty())
    }

    pub fn into_report(self, is_written: bool) -> PacketReport {
        let SideFile {
            tokens,
            limit,
            tokenizer,
            artifacts: references,
            ..
        } = self.side.data;
        PacketReport {
            path: is_written.then(|| self.packet.file.to_string()),
            tokens,
            limit,
            estimated: tokenizer.is_estimate(),
            references,
            prompt: prompt::with_list(&self.packet.data, &self.excerpts, tokenizer),
            packet: self.packet.record.value,
            notes: self.notes,
            tokenizer,
        }
    }

    pub fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.packet.add_to(plan)?;
        self.side.add_to(plan)
    }
}

fn side_file(packet: &RunFile) -> RunFile {
    packet
        .folder()
        .child(&format!("{}.index.json", paths::stem(packet.name())))
}

fn packet_id(role: &str, objective: &str, file: &RunFile) -> String {
    id_from(&format!(
        "CP-{role}-{}",
        short_hash(&[file.reference(), objective].concat())
    ))
}

/// The packet before it has references.
fn bare_packet(
    root: &Root,
    request: &PacketRequest,
    role: &RoleDefaults,
    file: &RunFile,
    side_file: &RunFile,
) -> Result<Packet> {
    let (role_name, objective) = (request.role.trim(), request.objective.trim());
    if role_name.is_empty() || objective.is_empty() {
        return Err(Error::invalid("a packet needs a role and an objective"));
    }
    let last_revision = side_file
        .read_if_valid::<SideFile>()
        .map_or(0, |side| side.data.index_revision);
    let allowed = if request.allowed_paths.is_empty() {
        &role.allowed_paths
    } else {
        &request.allowed_paths
    };
    let forbidden = [&role.forbidden_paths[..], &request.forbidden_paths].concat();
    Ok(Packet {
        schema_version: SCHEMA_VERSION,
        context_packet_id: request
            .id
            .clone()
            .unwrap_or_else(|| packet_id(role_name, objective, file)),
        coordination_id: request
            .run_id
            .clone()
            .unwrap_or_else(|| file.run_folder().run_id()),
        packet_kind: PacketKind::Task,
        role: role_name.into(),
        purpose: objective.into(),
        artifact_refs: Vec::new(),
        allowed_paths: project_patterns(root, allowed)?,
        forbidden_paths: project_patterns(root, &forbidden)?,
        instructions: instructions(request),
        omissions: vec![STOCK_OMISSION.into()],
        review_contract: None,
        created_from: CreatedFrom {
            artifact_index: side_file.reference().into(),
            index_revision: last_revision.saturating_add(1),
        },
    })
}

fn instructions(request: &PacketRequest) -> Vec<String> {
    let groups = [
        (CRITERION, &request.criteria),
        (CONSTRAINT, &request.constraints),
        ("", &request.instructions),
    ];
    let mut lines = Vec::new();
    for (label, texts) in groups {
        let filled = texts
            .iter()
            .map(|text| unbroken(text))
            .filter(|line| !line.is_empty());
        lines.extend(filled.map(|line| format!("{label}{line}")));
    }
    lines.push(STOCK_INSTRUCTION.into());
    lines
}

/// Paths and globs as they were typed, made relative to the root.
fn project_patterns(root: &Root, typed: &[String]) -> Result<Vec<String>> {
    let relative = |pattern: &String| {
        let path = root.relative(pattern)?;
        Ok(if path.is_empty() {
            "**".into()
        } else {
            path.into()
        })
    };
    typed.iter().map(relative).collect()
}

/// `patterns`, and the same with links followed: to forbid a link is to forbid what it leads to.
fn with_link_targets(root: &Root, patterns: &[String]) -> Vec<String> {
    let followed = patterns
        .iter()
        .filter_map(|pattern| root.real(pattern).ok())
        .map(String::from);
    patterns.iter().cloned().chain(followed).collect()
}

/// A review must say what is reviewed, by what measure, and on what evidence. Failing better, the
/// objective is the measure, and the work is its own evidence.
fn set_review(
    packet: &mut Packet,
    kind_of_role: PacketKind,
    targets: Vec<String>,
    evidence: Vec<String>,
) {
    if kind_of_role == PacketKind::Verification {
        packet.packet_kind = PacketKind::Verification;
    } else if !targets.is_empty() {
        packet.packet_kind = PacketKind::Review;
    }
    if targets.is_empty() {
        return;
    }
    packet.review_contract = Some(ReviewContract {
        acceptance_refs: packet.measures(),
        evidence_refs: if evidence.is_empty() {
            targets.clone()
        } else {
            evidence
        },
        target_refs: targets,
    });
}
