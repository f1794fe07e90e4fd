//! What frontmatter says about a document, under whichever names it uses.

use jiff::Timestamp;

use super::conventions::Convention;
use super::value::{Node, Value};
use crate::base::config::FORMAT;
use crate::base::date::parse_date;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::text;

const LABEL_CHARS: usize = 200;

/// Where a document stands, whatever word its tree uses for that. Listed by claim to attention.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Deserialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
#[rkyv(attr(doc(hidden)))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Being worked on: in progress, blocked, in review.
    Active,
    /// Waiting: backlog, proposed, draft.
    Open,
    /// In force, or without a state: an accepted decision, a skill, a note.
    #[default]
    Standing,
    /// Done, or cancelled.
    Finished,
    /// No longer true: superseded, rejected, deprecated.
    Retired,
}

impl Status {
    /// The status that a state's name stands for.
    pub fn of(state: &str) -> Self {
        let (state, states) = (text::key(state), &FORMAT.states);
        let classes = [
            (&states.active, Self::Active),
            (&states.open, Self::Open),
            (&states.finished, Self::Finished),
            (&states.retired, Self::Retired),
        ];
        // Decision records often say "superseded by ADR-7".
        let name = state
            .split_once("-by-")
            .map_or(state.as_str(), |(name, _)| name);
        let class = classes
            .iter()
            .find(|(names, _)| names.iter().any(|known| known == name));
        class.map_or(Self::Standing, |(_, status)| *status)
    }
}

/// The well-known fields of a document.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    /// Its ID.
    pub id: Option<String>,
    /// Its kind, such as `WorkItem` or `Skill`.
    pub kind: Option<String>,
    /// Its state, as written.
    pub state: Option<String>,
    /// Its tags or labels.
    pub tags: Vec<String>,
    /// When it was created.
    pub created: Option<Timestamp>,
    /// When it was last updated.
    pub updated: Option<Timestamp>,
    /// When the work that it describes ended.
    pub finished: Option<Timestamp>,
    /// The last day on which it holds.
    pub expires: Option<Timestamp>,
    /// Whether grooming must leave it alone.
    pub pinned: bool,
    /// Globs of the source files that it applies to.
    pub applies_to: Vec<String>,
    pub(crate) id_line: usize,
}

impl Metadata {
    /// What its state means for its kind, and under the convention that covers the file at `path`.
    pub(super) fn status(&self, path: &str) -> Status {
        let Some(state) = self.state.as_deref() else {
            return Status::Standing;
        };
        let kind = || FORMAT.kind(self.kind.as_deref()?);
        if state.eq_ignore_ascii_case("active")
            && kind().is_some_and(|(_, kind)| kind.active_is_standing)
        {
            return Status::Standing;
        }
        Convention::of(path)
            .and_then(|convention| convention.status_of(state))
            .unwrap_or_else(|| Status::of(state))
    }

    pub(super) fn read(path: &str, fields: &Node, problems: &mut Vec<Diagnostic>) -> Self {
        let names = &FORMAT.fields;
        let label =
            |node: Option<&Node>| Some(text::one_line(node?.items().first()?.text()?, LABEL_CHARS));
        let mut date = |names: &[String]| {
            let node = fields.first_field(names)?;
            let report = |cause: crate::base::error::Error| {
                problems.push(Diagnostic::new(
                    path,
                    node.line,
                    Rule::Date,
                    cause.to_string(),
                ))
            };
            parse_date(node.text()?).map_err(report).ok()
        };
        // Fields such as `completed` and `expires` may as well hold `true` or `never`.
        let date_if_any = |names: &[String]| parse_date(fields.first_field(names)?.text()?).ok();
        let is_set =
            |mark: String| !matches!(text::key(&mark).as_str(), "false" | "no" | "off" | "0");
        let tags: Vec<String> = names
            .tags
            .iter()
            .filter_map(|name| fields.field(name))
            .flat_map(tags)
            .collect();
        // In an envelope, `spec` may have an `id` of its own that means something else.
        let id_field = fields
            .get("metadata")
            .and_then(|metadata| metadata.get("id"))
            .or(fields.field("id"));
        let id = label(id_field);
        let kind = match label(fields.get("kind")) {
            Some(kind) => Some(FORMAT.kind(&kind).map_or(kind, |(known, _)| known.clone())),
            None => id
                .as_deref()
                .and_then(|id| Some(FORMAT.kind_with_prefix(id.split_once('-')?.0)?.0.clone())),
        };
        Self {
            id,
            id_line: id_field.map_or(1, |node| node.line),
            kind,
            state: label(fields.first_field(&names.state)),
            created: date(&names.created),
            updated: date(&names.updated),
            finished: date_if_any(&names.finished),
            expires: date_if_any(&names.expires),
            pinned: label(fields.first_field(&names.pinned)).is_some_and(is_set)
                || tags.iter().any(|tag| tag.eq_ignore_ascii_case("pinned")),
            tags,
            applies_to: fields
                .first_field(&names.applies_to)
                .map(comma_list)
                .unwrap_or_default(),
        }
    }
}

/// Whether any field marks its document as private, even if another says that it is not.
pub(crate) fn is_marked_private(fields: &Node) -> bool {
    let mut is_private = false;
    fields.each_scalar(&mut |keys, value, _| {
        let [key] = super::value::unscoped(keys) else {
            return;
        };
        let marks = FORMAT
            .private
            .iter()
            .filter(|(name, _)| super::value::same_key(name, key));
        is_private |= marks.into_iter().any(|(_, marks)| {
            value
                .split(',')
                .any(|mark| marks.contains(&text::key(mark)))
        });
    });
    is_private
}

/// A list's items, or a string's parts between commas. Commas inside `{a,b}` belong to a glob.
pub(crate) fn comma_list(node: &Node) -> Vec<String> {
    let mut braces = 0usize;
    let mut separates = |c: char| {
        braces = (braces + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == ',' && braces == 0
    };
    let mut parts = Vec::new();
    for item in node.items().iter().filter_map(Node::text) {
        parts.extend(
            item.split(&mut separates)
                .map(str::trim)
                .filter(|part| !part.is_empty())
                .map(String::from),
        );
    }
    parts
}

/// processkit's labels are a mapping: `area: cli` is the tags `area` and `cli`.
fn tags(node: &Node) -> Vec<String> {
    match &node.value {
        Value::Map(labels) => labels
            .iter()
            .flat_map(|(name, value)| [vec![name.clone()], comma_list(value)].concat())
            .collect(),
        _ => comma_list(node)
            .iter()
            .flat_map(|tag| tag.split(" #"))
            .map(|tag| tag.trim_start_matches('#').into())
            .collect(),
    }
}
