//! The rules about what every session loads.

use foldhash::HashMap;

use super::survey::Survey;
use super::{Candidate, GroomRule};
use crate::config::FORMAT;
use crate::document::markdown::{self, Shape};
use crate::text::thousands;
use crate::{Document, text, words};

/// Shorter text, such as "See below", recurs by chance.
const MIN_PARAGRAPH_WORDS: usize = 8;
const QUOTED_CHARS: usize = 50;

pub(super) fn candidates(survey: &Survey) -> Vec<Candidate> {
    let is_subject = |it: &&Document| {
        let is_foreign = FORMAT.layout.foreign_pages.contains(&it.path);
        !(is_foreign || it.private || it.metadata.pinned || survey.rules.untouched.is_match(&it.path))
    };
    let documents: Vec<&Document> = survey.loaded.iter().filter(is_subject).collect();
    let mut found = repeated_paragraphs(survey, &documents);
    for document in documents {
        found.extend(oversized_file(survey, document));
        found.extend(oversized_sections(survey, document));
    }
    found
}

fn oversized_file(survey: &Survey, document: &Document) -> Option<Candidate> {
    let limit = survey.rules.threshold("oversize_file_tokens");
    let excess = document.tokens.checked_sub(limit).filter(|excess| *excess > 0)?;
    let reason = format!("{} tokens, against a limit of {}", thousands(document.tokens), thousands(limit));
    survey.part(GroomRule::OversizedFile, &document.path, excess, reason)
}

fn oversized_sections(survey: &Survey, document: &Document) -> Vec<Candidate> {
    let limit = survey.rules.threshold("oversize_section_tokens");
    let sections = document.outline.sections().into_iter();
    sections
        .filter(|section| section.own_tokens > limit && !document.generated.contains(&section.own.start))
        .filter_map(|section| {
            let reason = format!("the section \"{}\" is over {} tokens", section.heading, thousands(limit));
            let found =
                survey.part(GroomRule::OversizedSection, &document.path, section.own_tokens, reason)?;
            Some(Candidate { line: Some(section.line), ..found })
        })
        .collect()
}

/// Paragraphs, list items, tables and code blocks that differ in no word from an earlier one.
fn repeated_paragraphs(survey: &Survey, documents: &[&Document]) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut first_at: HashMap<String, (&str, usize)> = HashMap::default();
    for document in documents {
        let (whole, body) = (&document.outline.text, document.body());
        let (mut line, mut counted) = (text::line_at(whole, document.body_start), 0);
        for block in markdown::structure(body).blocks {
            line += text::line_at(&body[counted..], block.range.start - counted) - 1;
            counted = block.range.start;
            let (paragraph, here) = (&body[block.range], (document.path.as_str(), line));
            let wording = words::normalised(paragraph);
            if matches!(block.shape, Shape::Heading(_))
                || document.generated.contains(&(document.body_start + counted))
                || wording.split(' ').count() < MIN_PARAGRAPH_WORDS
            {
                continue;
            }
            let first = *first_at.entry(wording).or_insert(here);
            if first != here {
                let quote = text::one_line(paragraph, QUOTED_CHARS);
                let reason = format!("repeats {}:{}: \"{quote}\"", first.0, first.1);
                let tokens = survey.snapshot.tokenizer().count(paragraph);
                let repeat = survey.part(GroomRule::RepeatedParagraph, &document.path, tokens, reason);
                found.extend(repeat.map(|it| Candidate { line: Some(line), ..it }));
            }
        }
    }
    found
}
