//! Levels 1 and 2 of a document.

use std::fmt::Write;

use crate::base::text;
use crate::base::tokens::Tokenizer;
use crate::document::passage::Lead;
use crate::document::{Document, FileRole, Section};

const OPENING_CHARS: usize = 1200;
/// The sections that make up a skill's overview.
pub const OVERVIEW: [&str; 2] = ["intro", "overview"];

/// Level 1 is title and summary; level 2 adds the overview and an outline.
pub fn summary(document: &Document, level: u8, tokenizer: Tokenizer) -> String {
    let Document { title, metadata, outline, .. } = document;
    let whole = format!("{} in full", tokenizer.label(document.tokens));
    let facts = [metadata.kind.as_deref(), metadata.state.as_deref(), Some(&whole)];
    let mut out = format!("{title} ({})\n", facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    let sections = outline.sections();
    let overview = if level >= 2 { overview(document, &sections) } else { String::new() };
    if let Some(summary) = document.summary.as_ref().filter(|_| document.is_described || overview.is_empty())
    {
        out.extend([summary, "\n"]);
    }
    if level >= 2 {
        out.extend((!overview.is_empty()).then(|| format!("\n{overview}\n")));
        out.push_str("\nSections:\n");
        for section in
            sections.iter().filter(|section| !matches!(section.lead, Lead::Envelope | Lead::Metadata))
        {
            let marks = "#".repeat(section.level.into()) + if section.level > 0 { " " } else { "" };
            let _ = writeln!(
                out,
                "{marks}{} (line {}, {})",
                section.heading,
                section.line,
                tokenizer.label(section.tokens)
            );
        }
    }
    out
}

/// A skill's Intro and Overview, or the first blocks of any other body.
fn overview(document: &Document, sections: &[Section]) -> String {
    let text = &document.outline.text;
    let named = sections.iter().filter(|it| {
        document.role == FileRole::Skill
            && it.level <= 2
            && OVERVIEW.contains(&text::key(&it.heading).as_str())
    });
    let named: String = named.map(|section| &text[section.whole.clone()]).collect();
    if !named.is_empty() {
        return named.trim().into();
    }
    let has_prose = |it: &&Section| {
        it.lead == Lead::Opening || (it.level > 0 && text[it.own.clone()].trim().contains('\n'))
    };
    let opening = sections.iter().find(has_prose).map_or("", |section| text[section.own.clone()].trim());
    if opening.len() <= OPENING_CHARS {
        return opening.into();
    }
    let blocks = crate::document::markdown::structure(opening).blocks;
    let end = blocks.iter().map(|block| block.range.start).take_while(|start| *start <= OPENING_CHARS).last();
    format!("{}\n[…]", opening[..end.unwrap_or(0)].trim_end()).trim_start().into()
}
