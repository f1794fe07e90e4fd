//! `get`: a document's text, at the depth that the reader needs.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::document::passage::Lead;
use crate::scan::Sweep;
use crate::{
    Document, Entry, Error, ErrorKind, Outline, Result, Role, Section, Snapshot, Tokenizer, paths, text,
};

const OPENING_CHARS: usize = 1200;
/// The sections that make up a skill's overview.
pub(crate) const OVERVIEW: [&str; 2] = ["intro", "overview"];

/// What to get.
#[derive(Clone, Debug, Default)]
pub struct Get {
    /// Paths, IDs, parts of IDs or skill names.
    pub references: Vec<String>,
    /// 0 is the folder's index page, 1 title and summary, 2 adds overview and outline, 3 is all.
    pub level: Option<u8>,
    /// Only the section or frontmatter field of this name.
    pub section: Option<String>,
    /// Only these lines, counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
    /// Whether private documents may be given.
    pub private: bool,
}

impl Get {
    /// Reads a range of lines: `40-80`, `40-` or `40`.
    pub fn parse_lines(text: &str) -> Result<RangeInclusive<usize>> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
        match (first.trim().parse(), last) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
            _ => Err(Error::invalid(format!("`{text}` is no range of lines, such as 40-80 or 40-"))),
        }
    }
}

/// One document, or the part of it that was asked for.
#[derive(Clone, Debug, Serialize)]
pub struct Fetched {
    /// Its path.
    pub path: String,
    /// Its ID.
    pub id: Option<String>,
    /// Its kind.
    pub kind: Option<String>,
    /// Its title.
    pub title: String,
    /// The cost of `text`.
    pub tokens: usize,
    /// What was asked for.
    pub text: String,
    /// A whole skill's other files, and their costs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<crate::Item>,
    #[serde(skip)]
    tokenizer: Tokenizer,
}

/// The answer to [`Snapshot::get`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Got {
    /// The documents that were found, in the order asked.
    pub documents: Vec<Fetched>,
    /// Why each of the others was not.
    #[serde(skip)]
    pub failures: Vec<Error>,
}

impl Snapshot {
    /// Fetches each document. One that fails does not keep back the others.
    pub fn get(&self, request: &Get) -> Result<Got> {
        if request.level > Some(3) {
            return Err(Error::invalid("the level is 0, 1, 2 or 3"));
        }
        let mut got = Got::default();
        for reference in &request.references {
            match self.fetch(reference, request) {
                Ok(fetched) => got.documents.push(fetched),
                Err(error) => got.failures.push(error),
            }
        }
        Ok(got)
    }

    /// The document that `reference` names. A path may also lead to a Markdown file outside the
    /// indexed folders, such as `AGENTS.md`, unless it is ignored.
    pub fn open_document(&self, reference: &str, private: bool) -> Result<Document> {
        match self.unindexed(reference, private) {
            Some(document) => document,
            None => self.document(self.resolve(reference, private)?),
        }
    }

    fn unindexed(&self, reference: &str, private: bool) -> Option<Result<Document>> {
        let path = paths::is_markdown(reference).then(|| self.root.real(reference).ok())??;
        if self.entry(&path).is_some() {
            return None;
        }
        let sweep = Sweep { root: &self.root, config: &self.config, on_folder: &|_| {} };
        let role = sweep.within(&[], Some(&[&path])).ok()?.iter().find(|file| file.path == path)?.role;
        let document = self.root.read(&path).map(|text| Document::parse(&path, text, role, self.tokenizer()));
        (private || !document.as_ref().is_ok_and(|document| document.private)).then_some(document)
    }

    fn fetch(&self, reference: &str, request: &Get) -> Result<Fetched> {
        let reference = match request.level {
            Some(0) => self.page_for(reference, request.private)?,
            _ => reference,
        };
        let is_whole = request.section.is_none() && request.lines.is_none();
        let is_summary = is_whole && matches!(request.level, Some(1 | 2));
        let (mut fetched, entry, outline) = match self.unindexed(reference, request.private).transpose()? {
            Some(document) => {
                (self.fetched(&document, request.level.filter(|_| is_summary)), None, document.outline)
            }
            None => {
                let entry = self.resolve(reference, request.private)?;
                match is_summary {
                    true => return Ok(self.fetched(&self.document(entry)?, request.level)),
                    false => (self.heading_only(entry), Some(entry), self.outline(entry)?),
                }
            }
        };
        if is_summary {
            return Ok(fetched);
        }
        fetched.text = match (&request.section, &request.lines) {
            (Some(name), _) => self.section_text(&fetched.path, &outline, name, entry)?,
            (_, Some(lines)) => lines_of(&fetched.path, &outline.text, lines)?,
            _ => outline.text,
        };
        if !is_whole {
            fetched.tokens = self.tokenizer().count(&fetched.text);
        } else if let Some(skill) = entry.filter(|entry| entry.role() == Role::Skill) {
            let mut files: Vec<Entry> = self.entries_within(paths::parent(skill.path())).collect();
            files.retain(|file| file.role() == Role::Resource && (request.private || !file.is_private()));
            files.sort_by(|a, b| a.file_order(*b));
            fetched.resources = files.into_iter().map(|file| self.item(file)).collect();
        }
        Ok(fetched)
    }

    fn heading_only(&self, entry: Entry) -> Fetched {
        let crate::Item { path, id, kind, title, tokens, .. } = self.item(entry);
        Fetched {
            path,
            id,
            kind,
            title,
            tokens,
            text: String::new(),
            resources: Vec::new(),
            tokenizer: self.tokenizer(),
        }
    }

    /// A parsed document, with its summary at `level` as the text.
    fn fetched(&self, document: &Document, level: Option<u8>) -> Fetched {
        let (tokenizer, metadata) = (self.tokenizer(), &document.metadata);
        let text = level.map(|level| summary(document, level, tokenizer));
        Fetched {
            path: document.path.clone(),
            id: metadata.id.clone(),
            kind: metadata.kind.clone(),
            title: document.title.clone(),
            tokens: text.as_ref().map_or(document.tokens, |text| tokenizer.count(text)),
            text: text.unwrap_or_default(),
            resources: Vec::new(),
            tokenizer,
        }
    }

    /// The nearest index page at or above the folder or document that `reference` names.
    fn page_for(&self, reference: &str, private: bool) -> Result<&str> {
        let typed = self.root.relative(reference)?;
        let start = if self.root.resolve(&typed)?.is_dir() {
            &typed
        } else {
            self.resolve(reference, private)?.path()
        };
        let mut pages = paths::ancestors(start).flat_map(|folder| {
            ["INDEX.markdown", "INDEX.md"].map(|name| self.entry(&paths::join(folder, name)))
        });
        pages.find_map(|page| Some(page?.path())).ok_or_else(|| {
            Error::not_found(format!("no index page covers {start}")).with_hint("run `ctxdex index`")
        })
    }

    fn section_text(
        &self,
        path: &str,
        outline: &Outline,
        name: &str,
        entry: Option<Entry>,
    ) -> Result<String> {
        let (sections, wanted) = (outline.sections(), text::key(name.trim_start_matches('#')));
        let join = |found: &[&Section]| found.iter().map(|it| &outline.text[it.whole.clone()]).collect();
        let exact: Vec<_> =
            sections.iter().filter(|it| text::key(it.heading.trim_matches(['(', ')'])) == wanted).collect();
        if !exact.is_empty() {
            return Ok(join(&exact));
        }
        // A short field has no section of its own.
        if let Some(field) =
            entry.map(|it| self.document(it)).transpose()?.and_then(|it| it.fields.field(name).cloned())
        {
            return Ok(field.text().map_or_else(|| field.to_json().to_string(), String::from) + "\n");
        }
        let partial: Vec<_> = sections.iter().filter(|it| text::key(&it.heading).contains(&wanted)).collect();
        let (kind, cause) = match partial.len() {
            1 => return Ok(join(&partial)),
            0 => (ErrorKind::NotFound, "has no section"),
            _ => (ErrorKind::Ambiguous, "has several sections like"),
        };
        let choices = if partial.is_empty() { sections.iter().collect() } else { partial };
        let names: Vec<&str> = choices.iter().map(|it| it.heading.as_str()).collect();
        Err(Error::new(kind, format!("{path} {cause} `{name}`"))
            .with_hint(format!("choose from: {}", text::one_line(&names.join("; "), 1000))))
    }
}

fn lines_of(path: &str, text: &str, lines: &RangeInclusive<usize>) -> Result<String> {
    let numbered = (1..).zip(text.split_inclusive('\n'));
    let found: String = numbered.filter(|(number, _)| lines.contains(number)).map(|(_, line)| line).collect();
    if found.is_empty() {
        return Err(Error::not_found(format!("{path} has {}", text::counted(text.lines().count(), "line"))));
    }
    Ok(found)
}

/// Level 1 is title and summary; level 2 adds the overview and an outline.
fn summary(document: &Document, level: u8, tokenizer: Tokenizer) -> String {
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
        document.role == Role::Skill && it.level <= 2 && OVERVIEW.contains(&text::key(&it.heading).as_str())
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

impl fmt::Display for Got {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, document) in self.documents.iter().enumerate() {
            let gap = if index > 0 { "\n" } else { "" };
            writeln!(f, "{gap}==> {} ({})", document.path, document.tokenizer.label(document.tokens))?;
            writeln!(f, "{}", document.text.trim_end_matches('\n'))?;
            if !document.resources.is_empty() {
                writeln!(f, "\n==> Files in {}/", paths::parent(&document.path))?;
            }
            for file in &document.resources {
                let name = paths::below(&file.path, paths::parent(&document.path)).unwrap_or(&file.path);
                writeln!(f, "{name} ({})", document.tokenizer.label(file.tokens))?;
            }
        }
        Ok(())
    }
}
