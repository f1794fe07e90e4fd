//! How likely a place is to hold an answer, whatever its words. Each function gives a factor.

use crate::document::passage::Lead;
use crate::document::units::{Unit, UnitKind};
use crate::document::{FileRole, Outline};
use crate::index::Entry;

/// Guides lie near the top of a project, and copies, records and internals deep inside it. The
/// factor is the number of a path's parts to this power.
const DEPTH_POWER: f32 = -0.12;
/// Short frontmatter fields hold IDs and tags, which are dense with words and say little.
const METADATA: f32 = 0.6;
/// A skill's description advertises it, and its body says what to do.
const SKILL_DESCRIPTION: f32 = 0.8;
/// The factor on a section such as "Rationale" or "Background", if the query asks why.
const REASON: f32 = 1.2;
/// An example has many words that it is not about.
const CODE: f32 = 0.93;
/// Writers put the main point first. The start of a document gains this share, half of which is
/// left after so many bytes, and the start of a section likewise.
const DOCUMENT_OPENING: f32 = 0.1;
const DOCUMENT_OPENING_BYTES: f32 = 1500.0;
const SECTION_OPENING: f32 = 0.14;
const SECTION_OPENING_BYTES: f32 = 900.0;

pub fn of_document(entry: Entry) -> f32 {
    (entry.path().split('/').count() as f32).powf(DEPTH_POWER)
}

pub fn of_passage(entry: Entry, outline: &Outline, index: usize, is_wanted_reason: bool) -> f32 {
    let passage = outline.passages[index];
    let by_kind = match passage.lead {
        Lead::Metadata => METADATA,
        Lead::Field if entry.role() == FileRole::Skill => SKILL_DESCRIPTION,
        _ if is_wanted_reason => REASON,
        _ => 1.0,
    };
    by_kind * (1.0 + DOCUMENT_OPENING / (1.0 + passage.start as f32 / DOCUMENT_OPENING_BYTES))
}

pub fn of_unit(outline: &Outline, unit: &Unit) -> f32 {
    /// Further back than this many passages, the start of a section makes no difference.
    const LOOKED_BACK: usize = 8;
    let earlier = &outline.passages[unit.passage.saturating_sub(LOOKED_BACK)..=unit.passage];
    let opening = earlier
        .iter()
        .rfind(|passage| passage.lead != Lead::Continued);
    let offset = unit.range.start - opening.unwrap_or(&earlier[0]).start as usize;
    let by_kind = if unit.kind == UnitKind::Code {
        CODE
    } else {
        1.0
    };
    by_kind * (1.0 + SECTION_OPENING / (1.0 + offset as f32 / SECTION_OPENING_BYTES))
}
