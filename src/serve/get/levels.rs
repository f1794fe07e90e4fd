//! Levels 1 and 2 of a document.

use crate::base::text;
use crate::base::tokens::Tokenizer;
use crate::document::passage::Lead;
use crate::document::{Document, FileRole, Section};

const OPENING_BYTES: usize = 1200;
/// The sections that make up a skill's overview.
const OVERVIEW: [&str; 2] = ["intro", "overview"];

/// What stands for a document at level 1 or 2.
pub(crate) struct Summary {
    pub title: String,
    pub kind: Option<String>,
    pub state: Option<String>,
    /// The cost of the whole document.
    pub tokens: usize,
    pub estimated: bool,
    pub description: Option<String>,
    /// At level 2.
    pub overview: Option<Overview>,
    /// At level 2.
    pub sections: Option<Vec<Section>>,
}

/// A skill's Intro and Overview, or the first blocks of any other body.
pub(crate) struct Overview {
    pub text: String,
    pub is_cut: bool,
}

/// Level 1 is title and description; level 2 adds the overview and an outline.
pub fn summary(document: &Document, level: u8, tokenizer: Tokenizer) -> Summary {
    let mut sections = (level >= 2).then(|| document.outline.sections());
    let overview = sections
        .as_deref()
        .and_then(|sections| overview(document, sections));
    if let Some(sections) = &mut sections {
        sections.retain(|section| !matches!(section.lead, Lead::Envelope | Lead::Metadata));
    }
    Summary {
        title: document.title.clone(),
        kind: document.metadata.kind.clone(),
        state: document.metadata.state.clone(),
        tokens: document.tokens,
        estimated: tokenizer.is_estimate(),
        // Without a field for it, the description is the first paragraph, which the overview has.
        description: document
            .summary
            .clone()
            .filter(|_| document.is_described || overview.is_none()),
        overview,
        sections,
    }
}

fn overview(document: &Document, sections: &[Section]) -> Option<Overview> {
    let text = &document.outline.text;
    let is_overview = |section: &&Section| {
        section.level <= 2 && OVERVIEW.contains(&text::key(&section.heading).as_str())
    };
    let named: String = sections
        .iter()
        .filter(is_overview)
        .map(|section| &text[section.whole.clone()])
        .collect();
    if document.role == FileRole::Skill && !named.is_empty() {
        return Some(Overview {
            text: named.trim().into(),
            is_cut: false,
        });
    }
    let own_text = |section: &Section| text[section.own.clone()].trim();
    let has_prose = |section: &&Section| {
        section.lead == Lead::Opening || (section.level > 0 && own_text(section).contains('\n'))
    };
    let opening = sections
        .iter()
        .find(has_prose)
        .map(own_text)
        .filter(|opening| !opening.is_empty())?;
    if opening.len() <= OPENING_BYTES {
        return Some(Overview {
            text: opening.into(),
            is_cut: false,
        });
    }
    let starts = document
        .outline
        .format
        .structure(opening)
        .blocks
        .into_iter()
        .map(|block| block.range.start);
    let end = starts
        .take_while(|start| *start <= OPENING_BYTES)
        .last()
        .unwrap_or(0);
    Some(Overview {
        text: opening[..end].trim_end().into(),
        is_cut: true,
    })
}
