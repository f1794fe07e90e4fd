//! The rules about what every session loads.

use foldhash::{HashMap, HashSet};

use super::survey::Survey;
use super::{Candidate, GroomRule};
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::text::{self, thousands};
use crate::document::markdown::{self, Shape};
use crate::document::{Document, words};
use crate::hosts::{Host, survey};
use crate::index::View;

/// Shorter text, such as "See below", recurs by chance.
const MIN_PARAGRAPH_WORDS: usize = 8;
const QUOTED_CHARS: usize = 50;

/// The files that sessions start with.
#[derive(Default)]
pub(super) struct Sessions {
    /// Each real file once.
    pub documents: Vec<Document>,
    /// Which of them are loaded together: by the config, then by each host that is in use.
    together: Vec<Vec<usize>>,
}

impl Sessions {
    pub fn of(view: View) -> Result<Self> {
        let by_hosts = Host::in_use(view.root())
            .into_iter()
            .map(|host| survey::survey(view, host, "", false));
        let (mut sessions, mut numbers) = (Self::default(), HashMap::default());
        for survey in [survey::survey_always_loaded(view)]
            .into_iter()
            .chain(by_hosts)
        {
            let mut together = Vec::new();
            for file in survey?.files.into_iter().filter(|file| !file.is_listed()) {
                let number = *numbers.entry(file.real).or_insert(sessions.documents.len());
                if number == sessions.documents.len() {
                    sessions
                        .documents
                        .push(view.parse_file(&file.path, view.tokenizer())?);
                }
                together.push(number);
            }
            sessions.together.push(together);
        }
        Ok(sessions)
    }

    pub fn candidates(&self, survey: &Survey) -> Vec<Candidate> {
        let is_subject = |document: &&Document| {
            let is_foreign = FORMAT.layout.foreign_pages.contains(&document.path);
            let is_pinned =
                document.metadata.pinned || survey.rules.untouched.is_match(&document.path);
            !(is_foreign || is_pinned || document.private)
        };
        let mut found = Vec::new();
        // Two hosts' own files may say the same: no session loads both.
        for together in &self.together {
            let mut together = together.clone();
            together.sort_unstable();
            let documents = together
                .iter()
                .map(|&number| &self.documents[number])
                .filter(is_subject);
            found.extend(repeated_paragraphs(survey, documents));
        }
        let mut places = HashSet::default();
        found.retain(|repeat| places.insert((repeat.path.clone(), repeat.line)));
        for document in self.documents.iter().filter(is_subject) {
            found.extend(oversized_file(survey, document));
            found.extend(oversized_sections(survey, document));
        }
        found
    }
}

fn oversized_file(survey: &Survey, document: &Document) -> Option<Candidate> {
    let limit = survey.rules.threshold("oversize_file_tokens");
    let excess = document
        .tokens
        .checked_sub(limit)
        .filter(|excess| *excess > 0)?;
    let reason = format!(
        "{} tokens, against a limit of {}",
        thousands(document.tokens),
        thousands(limit)
    );
    survey.part(GroomRule::OversizedFile, &document.path, excess, reason)
}

fn oversized_sections(survey: &Survey, document: &Document) -> Vec<Candidate> {
    let limit = survey.rules.threshold("oversize_section_tokens");
    let sections = document.outline.sections().into_iter();
    sections
        .filter(|section| {
            section.own_tokens > limit && !document.generated.contains(&section.own.start)
        })
        .filter_map(|section| {
            let reason = format!(
                "the section \"{}\" is over {} tokens",
                section.heading,
                thousands(limit)
            );
            let found = survey.part(
                GroomRule::OversizedSection,
                &document.path,
                section.own_tokens,
                reason,
            )?;
            Some(Candidate {
                line: Some(section.line),
                ..found
            })
        })
        .collect()
}

/// Paragraphs, list items, tables and code blocks that differ in no word from an earlier one.
fn repeated_paragraphs<'d>(
    survey: &Survey,
    documents: impl Iterator<Item = &'d Document>,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut first_at: HashMap<String, (&str, usize)> = HashMap::default();
    for document in documents {
        let body = document.body();
        let mut lines = text::LineCounter::new(&document.outline.text);
        for block in markdown::structure(body).blocks {
            let start = document.body_start + block.range.start;
            let line = lines.line_at(start);
            let (paragraph, here) = (&body[block.range], (document.path.as_str(), line));
            let wording = words::normalised(paragraph);
            if matches!(block.shape, Shape::Heading(_))
                || document.generated.contains(&start)
                || wording.split(' ').count() < MIN_PARAGRAPH_WORDS
            {
                continue;
            }
            let first = *first_at.entry(wording).or_insert(here);
            if first != here {
                let quote = text::one_line(paragraph, QUOTED_CHARS);
                let reason = format!("repeats {}:{}: \"{quote}\"", first.0, first.1);
                let tokens = survey.view.tokenizer().count(paragraph);
                let repeat =
                    survey.part(GroomRule::RepeatedParagraph, &document.path, tokens, reason);
                found.extend(repeat.map(|repeat| Candidate {
                    line: Some(line),
                    ..repeat
                }));
            }
        }
    }
    found
}
