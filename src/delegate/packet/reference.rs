//! What a packet refers to, and the side file that holds what its closed format has no room for.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::file::{Format, Parsed, RunFile};
use super::formats::{Artifact, Packet, id_from};
use super::rules::{self, FileKind};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::document::{Document, FileRole};
use crate::find::names;
use crate::index::View;
use crate::serve::get::GetRequest;

pub const SKILL: &str = "skill";
/// What agents write for each other. A run's folder is often ignored, and these are still shared.
const RUN_OUTPUTS: [&str; 5] = ["md", "txt", "log", "diff", "patch"];

/// A file that a packet refers to, as it was when the packet was built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    /// Its ID in the packet.
    pub id: String,
    /// `skill`, a document's kind, `document` or `file`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its path.
    pub path: String,
    /// Its state, or `current`.
    pub status: String,
    /// The hash of the whole file's text.
    pub hash: String,
    /// The lines to read. None for the whole file.
    pub lines: Vec<LineSpan>,
    /// The cost of reading them.
    pub tokens: usize,
}

/// A run of lines, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LineSpan {
    /// The first line.
    pub start_line: usize,
    /// The last line.
    pub end_line: usize,
}

/// The side file. It is also a valid artifact index for the format's own packet builder.
#[derive(Serialize, Deserialize)]
pub struct SideFile {
    pub coordination_id: String,
    pub context_packet_id: String,
    pub index_revision: i64,
    pub tokenizer: Tokenizer,
    pub limit: usize,
    pub tokens: usize,
    pub artifacts: Vec<Reference>,
}

impl Format for SideFile {
    const KIND: FileKind = FileKind::Index;
}

/// A reference with its file's text.
pub struct Opened {
    pub reference: Reference,
    pub text: String,
}

impl Reference {
    pub(super) fn artifact(&self) -> Artifact {
        let Self { id, kind, path, status, .. } = self.clone();
        Artifact { artifact_id: id, kind, path, status }
    }

    /// `3-9,20-31`, or nothing for the whole file.
    pub(super) fn line_list(&self) -> String {
        self.lines.iter().map(LineSpan::to_string).collect::<Vec<_>>().join(",")
    }

    /// The path, and the lines if it is not the whole file.
    pub(super) fn place(&self) -> String {
        if self.lines.is_empty() { self.path.clone() } else { format!("{}:{}", self.path, self.line_list()) }
    }
}

impl LineSpan {
    /// These lines of `text`.
    pub(super) fn of(self, text: &str) -> String {
        text.split_inclusive('\n').take(self.end_line).skip(self.start_line.saturating_sub(1)).collect()
    }
}

impl std::fmt::Display for LineSpan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.start_line, self.end_line)
    }
}

impl Opened {
    /// Sets the lines to read, joining those that touch, and their cost.
    pub fn keep_lines(&mut self, mut spans: Vec<LineSpan>, tokenizer: Tokenizer) {
        let lines: Vec<&str> = self.text.lines().collect();
        let is_blank =
            |from: usize, to: usize| lines.iter().take(to).skip(from).all(|line| line.trim().is_empty());
        spans.sort();
        spans.dedup_by(|next, kept| {
            let touches = is_blank(kept.end_line, next.start_line - 1);
            kept.end_line = if touches { kept.end_line.max(next.end_line) } else { kept.end_line };
            touches
        });
        if matches!(spans[..], [only] if only.start_line == 1 && is_blank(only.end_line, lines.len())) {
            spans.clear();
        }
        self.reference.tokens = match spans.is_empty() {
            true => tokenizer.count(&self.text),
            false => spans.iter().map(|span| tokenizer.count(&span.of(&self.text))).sum(),
        };
        self.reference.lines = spans;
    }
}

pub fn hash_of(text: &str) -> String {
    hash_label(xxh3_64(text.as_bytes()))
}

pub fn hash_label(hash: u64) -> String {
    format!("xxh3:{hash:016x}")
}

/// Opens the file `path` for a packet of the run in `run`. Its lines and cost are not set yet.
pub(super) fn open_reference(view: View, path: &str, run: &RunFile) -> Result<Opened> {
    let path = String::from(view.root().real(path)?);
    let text = view.root().read(&path)?;
    let (role, id, kind, state, is_private) = match view.unrestricted().entry(&path) {
        Some(it) => (
            it.role(),
            it.id().map(String::from),
            it.kind().map(String::from),
            it.state().map(String::from),
            it.is_private(),
        ),
        None => {
            let Document { role, metadata, private, .. } =
                Document::parse(&path, text.clone(), FileRole::of(&path), view.tokenizer());
            (role, metadata.id, metadata.kind, metadata.state, private || is_kept_local(view, &path, run))
        }
    };
    if is_private {
        return Err(Error::invalid(format!("{path} is private or ignored, and so cannot enter a packet")));
    }
    let kind = match role {
        FileRole::Skill => SKILL.into(),
        _ => kind.unwrap_or_else(|| if paths::is_markdown(&path) { "document" } else { "file" }.into()),
    };
    let name = id.unwrap_or_else(|| {
        if role == FileRole::Skill { paths::name(paths::parent(&path)) } else { &path }.into()
    });
    let status = state.unwrap_or_else(|| "current".into());
    let reference = Reference {
        id: id_from(&name),
        kind,
        path,
        status,
        hash: hash_of(&text),
        lines: Vec::new(),
        tokens: 0,
    };
    Ok(Opened { reference, text })
}

/// Opens what a user named: a file or a document, perhaps with `:10-40` or `#Section` after it.
/// The lines are `None` for all of it.
pub(super) fn open_named(view: View, typed: &str, run: &RunFile) -> Result<(Opened, Option<LineSpan>)> {
    let open = |name: &str| match view.root().resolve(name)?.is_file() {
        true => open_reference(view, name, run),
        false => open_reference(view, resolve_for_packet(view, name)?, run),
    };
    let typed = typed.trim();
    let with_lines =
        typed.rsplit_once(':').and_then(|(name, lines)| Some((name, GetRequest::parse_lines(lines).ok()?)));
    let (name, lines, section) = match (with_lines, typed.split_once('#')) {
        _ if view.root().exists(typed) => (typed, None, None),
        (Some((name, lines)), _) => (name, Some(lines), None),
        (_, Some((name, section))) => (name, None, Some(section)),
        _ => (typed, None, None),
    };
    let opened = open(name)?;
    let of_section = section.map(|section| span_of_section(view, &opened, section));
    let span = lines.map(|lines| span_within(&opened, &lines)).or(of_section).transpose()?;
    Ok((opened, span))
}

/// The side file of `packet`, if it has one of ours.
pub(super) fn side_file(packet: &Parsed<Packet>) -> Option<SideFile> {
    let (packet, file) = (&packet.data, packet.file.folder().child(&packet.data.created_from.artifact_index));
    let side = file.read::<SideFile>().ok()?.ok()?.data;
    let belongs = side.context_packet_id == packet.context_packet_id
        && side.index_revision == packet.created_from.index_revision;
    belongs.then_some(side)
}

/// A private namesake is found too, so that the refusal can say why.
fn resolve_for_packet<'a>(view: View<'a>, name: &str) -> Result<&'a str> {
    let entry = match names::resolve(view.with_archived(true), name) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            names::resolve(view.unrestricted(), name).map_err(|_| error)?
        }
        other => other?,
    };
    match entry.packed_at() {
        Some(place) => {
            Err(Error::invalid(format!("{name} is packed in {place}, so there is no file to refer to")))
        }
        None => Ok(entry.path()),
    }
}

/// Whether git ignores `path`, as it does secrets, and it is not the run's own output.
fn is_kept_local(view: View, path: &str, run: &RunFile) -> bool {
    let is_output = || paths::has_extension(path, &RUN_OUTPUTS) || rules::is_run_file(view.root(), path);
    view.hides_path(path).is_some() && !(run.sets_apart(path) && is_output())
}

fn span_of_section(view: View, Opened { reference, text }: &Opened, name: &str) -> Result<LineSpan> {
    let path = &reference.path;
    let sections =
        Document::parse(path, text.clone(), FileRole::of(path), view.tokenizer()).outline.sections();
    let Some(section) = sections.iter().find(|it| text::key(&it.heading) == text::key(name)) else {
        let names: Vec<&str> = sections.iter().map(|it| it.heading.as_str()).collect();
        return Err(Error::not_found(format!("{path} has no section `{name}`"))
            .with_hint(format!("choose from: {}", text::one_line(&names.join("; "), 1000))));
    };
    let length = text[section.whole.clone()].trim_end().lines().count();
    Ok(LineSpan { start_line: section.line, end_line: section.line + length.saturating_sub(1) })
}

fn span_within(Opened { reference, text }: &Opened, lines: &RangeInclusive<usize>) -> Result<LineSpan> {
    match text.lines().count() {
        count if count < *lines.start() => {
            Err(Error::not_found(format!("{} has {}", reference.path, text::counted(count, "line"))))
        }
        count => Ok(LineSpan { start_line: *lines.start(), end_line: count.min(*lines.end()) }),
    }
}
