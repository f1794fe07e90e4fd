//! `get`: a document's text, at the depth that the reader needs.

pub(crate) mod levels;
pub(crate) mod parts;

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::scan::Sweep;
use crate::{Document, Entry, Error, Item, Outline, Result, Role, Snapshot, Tokenizer, paths};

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
    pub resources: Vec<Item>,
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
        let tree = sweep.within(&[], Some(&[&path])).ok()?;
        let file = tree.iter().find(|file| file.path == path)?;
        let document = crate::store::read::read(&self.root, file, self.tokenizer()).pop()?.document;
        let unreadable =
            document.problems.iter().find(|problem| problem.rule == crate::Flaw::Unreadable).cloned();
        (private || !document.private).then(|| unreadable.map_or(Ok(document), |problem| Err(problem.into())))
    }

    fn fetch(&self, reference: &str, request: &Get) -> Result<Fetched> {
        let is_whole = request.section.is_none() && request.lines.is_none();
        let is_summary = is_whole && matches!(request.level, Some(1 | 2));
        let document = match request.level {
            Some(0) => Some(self.page_for(reference, request.private)?),
            _ if is_summary => Some(self.open_document(reference, request.private)?),
            _ => self.unindexed(reference, request.private).transpose()?,
        };
        // An indexed document is not parsed again, which for a large one would take long.
        let Some(document) = document else {
            let entry = self.resolve(reference, request.private)?;
            let Item { path, id, kind, title, tokens, .. } = self.item(entry);
            let resources = if is_whole { self.resources(entry, request.private) } else { Vec::new() };
            let fetched = Fetched {
                path,
                id,
                kind,
                title,
                tokens,
                text: String::new(),
                resources,
                tokenizer: self.tokenizer(),
            };
            return fetched.with_part(self.outline(entry)?, request);
        };
        let summary = request
            .level
            .filter(|_| is_summary)
            .map(|level| levels::summary(&document, level, self.tokenizer()));
        let Document { path, title, metadata, tokens, outline, .. } = document;
        let (id, kind, tokenizer) = (metadata.id, metadata.kind, self.tokenizer());
        let fetched =
            Fetched { path, id, kind, title, tokens, text: String::new(), resources: Vec::new(), tokenizer };
        match summary {
            Some(text) => Ok(fetched.with_text(text)),
            None => fetched.with_part(outline, request),
        }
    }

    /// A skill's other files.
    fn resources(&self, skill: Entry, private: bool) -> Vec<Item> {
        if skill.role() != Role::Skill {
            return Vec::new();
        }
        let mut files: Vec<Entry> = self.entries_within(paths::parent(skill.path())).collect();
        files.retain(|file| file.role() == Role::Resource && (private || !file.is_private()));
        files.sort_by(|a, b| a.file_order(*b));
        files.into_iter().map(|file| self.item(file)).collect()
    }

    /// The nearest index page at or above a folder or document, as `index` would write it now.
    fn page_for(&self, reference: &str, private: bool) -> Result<Document> {
        let typed = self.root.relative(reference)?;
        let is_folder = self.root.resolve(&typed)?.is_dir();
        let start = if is_folder { &typed } else { self.resolve(reference, private)?.path() };
        let (stale, _) = self.stale_pages();
        let text_of = |path: &str| match stale.iter().find(|page| page.path == path) {
            Some(page) => page.wanted.as_ref().map(|text| Ok(crate::text::decode(path, text.as_bytes())?)),
            None => self
                .entry(path)
                .filter(|page| page.role() == Role::Page && (private || !page.is_private()))
                .map(|_| self.root.read(path)),
        };
        let names = [GUARDED_PAGE, PAGE];
        let mut pages =
            paths::ancestors(start).flat_map(|folder| names.map(|name| paths::join(folder, name)));
        let (text, path) = pages.find_map(|path| Some((text_of(&path)?, path))).ok_or_else(|| {
            Error::not_found(format!("no index page covers {start}"))
                .with_hint("only context/, or the folders in `[context.index] roots`, get pages")
        })?;
        Ok(Document::parse(&path, text?, Role::Page, self.tokenizer()))
    }
}

impl Fetched {
    fn with_part(self, outline: Outline, request: &Get) -> Result<Self> {
        let part = match (&request.section, &request.lines) {
            (Some(name), _) => parts::section(&self.path, &outline, name)?,
            (_, Some(lines)) => parts::lines(&self.path, &outline.text, lines)?,
            _ => return Ok(Self { text: outline.text, ..self }),
        };
        Ok(self.with_text(part))
    }

    fn with_text(self, text: String) -> Self {
        Self { tokens: self.tokenizer.count(&text), text, ..self }
    }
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
