//! `get`: a document's text, at the depth that the reader needs.

pub(crate) mod levels;
pub(crate) mod parts;

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::base::diagnostic::Rule;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::document::{Document, FileRole, Outline};
use crate::find::list::{self, Item};
use crate::find::names;
use crate::index::{Entry, View};
use crate::serve::pages;

/// What to get.
#[derive(Clone, Debug, Default)]
pub struct GetRequest {
    /// Paths, IDs, parts of IDs or skill names.
    pub references: Vec<String>,
    /// 0 is the folder's index page, 1 title and summary, 2 adds overview and outline, 3 is all.
    pub level: Option<u8>,
    /// Only the section or frontmatter field of this name.
    pub section: Option<String>,
    /// Only these lines, counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
}

impl GetRequest {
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

/// The answer to [`run`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct GetReport {
    /// The documents that were found, in the order asked.
    pub documents: Vec<Fetched>,
    /// Why each of the others was not.
    #[serde(skip)]
    pub failures: Vec<Error>,
}

/// Fetches each document. One that fails does not keep back the others.
pub fn run(view: View, request: &GetRequest) -> Result<GetReport> {
    if request.level > Some(3) {
        return Err(Error::invalid("the level is 0, 1, 2 or 3"));
    }
    // Whoever names a document wants it, wherever it lies.
    let view = view.with_archived(true);
    let mut got = GetReport::default();
    for reference in &request.references {
        match fetch(view, reference, request) {
            Ok(fetched) => got.documents.push(fetched),
            Err(error) => got.failures.push(error),
        }
    }
    Ok(got)
}

/// The document that `reference` names. A path may also lead to a Markdown file outside the
/// indexed folders, such as `AGENTS.md`, unless it is ignored.
pub fn open_document(view: View, reference: &str) -> Result<Document> {
    match unindexed(view, reference) {
        Some(document) => document,
        None => view.document(names::resolve(view, reference)?),
    }
}

fn unindexed(view: View, reference: &str) -> Option<Result<Document>> {
    let path = paths::is_markdown(reference).then(|| view.root().real(reference).ok())??;
    if view.is_indexed(&path) {
        return None;
    }
    let files = view.files_beside_roots(Some(&[&*path])).ok()?;
    let file = files.iter().find(|file| file.path == *path)?;
    let document = crate::index::store::read::read(view.root(), file, view.tokenizer()).pop()?.document;
    let unreadable = document.problems.iter().find(|problem| problem.rule == Rule::Unreadable).cloned();
    (view.shows_private() || !document.private)
        .then(|| unreadable.map_or(Ok(document), |problem| Err(problem.into())))
}

fn fetch(view: View, reference: &str, request: &GetRequest) -> Result<Fetched> {
    let is_whole = request.section.is_none() && request.lines.is_none();
    let is_summary = is_whole && matches!(request.level, Some(1 | 2));
    let document = match request.level {
        Some(0) => Some(page_for(view, reference)?),
        _ if is_summary => Some(open_document(view, reference)?),
        _ => unindexed(view, reference).transpose()?,
    };
    // An indexed document is not parsed again, which for a large one would take long.
    let Some(document) = document else {
        let entry = names::resolve(view, reference)?;
        let Item { path, id, kind, title, tokens, .. } = list::item(view, entry);
        let resources = if is_whole { resources(view, entry) } else { Vec::new() };
        let fetched = Fetched {
            path,
            id,
            kind,
            title,
            tokens,
            text: String::new(),
            resources,
            tokenizer: view.tokenizer(),
        };
        return fetched.with_part(view.outline(entry)?, request);
    };
    let summary =
        request.level.filter(|_| is_summary).map(|level| levels::summary(&document, level, view.tokenizer()));
    let Document { path, title, metadata, tokens, outline, .. } = document;
    let (id, kind, tokenizer) = (metadata.id, metadata.kind, view.tokenizer());
    let fetched =
        Fetched { path, id, kind, title, tokens, text: String::new(), resources: Vec::new(), tokenizer };
    match summary {
        Some(text) => Ok(fetched.with_text(text)),
        None => fetched.with_part(outline, request),
    }
}

/// A skill's other files.
fn resources(view: View, skill: Entry) -> Vec<Item> {
    if skill.role() != FileRole::Skill {
        return Vec::new();
    }
    let mut files: Vec<Entry> = view.entries_within(paths::parent(skill.path())).collect();
    files.retain(|file| file.role() == FileRole::Resource);
    files.sort_by(|a, b| a.file_order(*b));
    files.into_iter().map(|file| list::item(view, file)).collect()
}

/// The nearest index page at or above a folder or document, as `index` would write it now.
fn page_for(view: View, reference: &str) -> Result<Document> {
    let typed = view.root().relative(reference)?;
    let is_folder = view.root().resolve(&typed)?.is_dir();
    let start = if is_folder { &*typed } else { names::resolve(view, reference)?.path() };
    let (stale, _) = pages::stale_pages(view);
    let text_of = |path: &str| match stale.iter().find(|page| page.path == path) {
        Some(page) => page.wanted.as_ref().map(|text| Ok(crate::base::text::decode(path, text.as_bytes())?)),
        None => view.entry(path).filter(|page| page.role() == FileRole::Page).map(|_| view.root().read(path)),
    };
    let names = [GUARDED_PAGE, PAGE];
    let mut pages = paths::ancestors(start).flat_map(|folder| names.map(|name| paths::join(folder, name)));
    let (text, path) = pages.find_map(|path| Some((text_of(&path)?, path))).ok_or_else(|| {
        Error::not_found(format!("no index page covers {start}"))
            .with_hint("only context/, or the folders in `[context.index] roots`, get pages")
    })?;
    Ok(Document::parse(&path, text?, FileRole::Page, view.tokenizer()))
}

impl Fetched {
    fn with_part(self, outline: Outline, request: &GetRequest) -> Result<Self> {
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

impl fmt::Display for GetReport {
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
