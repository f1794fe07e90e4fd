//! `get`: a document's text, at the depth that the reader needs.

mod levels;
mod page;

use std::ops::RangeInclusive;

use serde::Serialize;

pub(crate) use self::levels::Summary;
use crate::base::diagnostic::Rule;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::{Document, FileRole, Outline};
use crate::find::list::{self, Item};
use crate::find::names;
use crate::find::place::{self, Named, Place, Portion};
use crate::index::{Entry, View};
use crate::serve::pages::CurrentPages;

/// What to get.
#[derive(Clone, Debug, Default)]
pub struct GetRequest {
    /// Paths, IDs, parts of IDs or skill names. Each may go on with a place, such as `:7-20`.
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
        place::parse_lines(text)
    }

    /// What to give of one document. A section, lines or a lower level override its own place.
    fn portion(&self, of_reference: Portion) -> Portion {
        match (&self.section, &self.lines, self.level) {
            (Some(name), ..) => Portion::Section(name.clone()),
            (_, Some(lines), _) => Portion::Lines(vec![lines.clone()]),
            (.., Some(0..=2)) => Portion::Whole,
            _ => of_reference,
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
    /// Whether `tokens` is an estimate.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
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
    let pages = CurrentPages::new(view);
    let mut report = GetReport::default();
    for reference in &request.references {
        match fetch(view, &pages, reference, request) {
            Ok(fetched) => report.documents.push(fetched),
            Err(error) => report.failures.push(error),
        }
    }
    Ok(report)
}

/// The document that `reference` names. A path may also lead to a Markdown file that is not
/// indexed, unless it is ignored.
pub fn open_document(view: View, reference: &str) -> Result<Document> {
    open_current(view, &CurrentPages::new(view), reference)
}

fn open_current(view: View, pages: &CurrentPages, reference: &str) -> Result<Document> {
    if let Some(document) = unindexed(view, pages, reference) {
        return document;
    }
    let entry = names::resolve(view, reference)?;
    Ok(corrected(
        view,
        pages,
        entry.real_path(),
        view.document(entry)?,
    ))
}

/// `document` without any outdated listing. `real` is its path with links resolved.
fn corrected(view: View, pages: &CurrentPages, real: &str, document: Document) -> Document {
    match pages.corrected(real, &document.outline.text) {
        Some(text) => Document::parse(&document.path, text, document.role, view.tokenizer()),
        None => document,
    }
}

fn fetch(
    view: View,
    pages: &CurrentPages,
    reference: &str,
    request: &GetRequest,
) -> Result<Fetched> {
    let Place { name, part } = Place::parse(view, reference);
    let portion = request.portion(part);
    let document = match request.level {
        Some(0) => page::nearest(view, pages, name)?,
        Some(level @ (1 | 2)) if portion == Portion::Whole => {
            let document = open_current(view, pages, name)?;
            let summary = levels::summary(&document, level, view.tokenizer());
            return Ok(Fetched::of_document(view, &document).with_text(view, summary.to_string()));
        }
        _ => match unindexed(view, pages, name) {
            Some(document) => document?,
            None => {
                let entry = names::resolve(view, name)?;
                let outline = view.outline(entry)?;
                match pages.corrected(entry.real_path(), &outline.text) {
                    Some(text) => {
                        Document::parse(entry.path(), text, entry.role(), view.tokenizer())
                    }
                    None => return fetch_indexed(view, entry, outline, &portion),
                }
            }
        },
    };
    Fetched::of_document(view, &document).with_portion(view, document.outline, &portion)
}

/// An indexed document is not parsed again, which for a large one would take long.
fn fetch_indexed(view: View, entry: Entry, outline: Outline, portion: &Portion) -> Result<Fetched> {
    let Item {
        path,
        id,
        kind,
        title,
        tokens,
        estimated,
        ..
    } = list::item(view, entry);
    let resources = if *portion == Portion::Whole {
        resources(view, entry)
    } else {
        Vec::new()
    };
    let fetched = Fetched {
        path,
        id,
        kind,
        title,
        tokens,
        text: String::new(),
        resources,
        estimated,
    };
    fetched.with_portion(view, outline, portion)
}

fn unindexed(view: View, pages: &CurrentPages, reference: &str) -> Option<Result<Document>> {
    let path = paths::is_document(reference).then(|| view.root().real(reference).ok())??;
    if view.is_indexed(&path) {
        return None;
    }
    let files = view.files_beside_roots(Some(&[&*path])).ok()?;
    let file = files.iter().find(|file| file.path == *path)?;
    let document = crate::index::store::read::read(view.root(), file, view.tokenizer())
        .pop()?
        .document;
    let unreadable = document
        .problems
        .iter()
        .find(|problem| problem.rule == Rule::Unreadable)
        .cloned();
    (view.shows_private() || !document.private).then(|| match unreadable {
        Some(problem) => Err(problem.into()),
        None => Ok(corrected(view, pages, &path, document)),
    })
}

/// A skill's other files.
fn resources(view: View, skill: Entry) -> Vec<Item> {
    if skill.role() != FileRole::Skill {
        return Vec::new();
    }
    let mut files: Vec<Entry> = view.entries_within(paths::parent(skill.path())).collect();
    files.retain(|file| file.role() == FileRole::Resource);
    files.sort_by(|a, b| a.file_order(*b));
    files
        .into_iter()
        .map(|file| list::item(view, file))
        .collect()
}

impl Fetched {
    /// The facts about `document`, as yet without any text.
    fn of_document(view: View, document: &Document) -> Self {
        Self {
            path: document.path.clone(),
            id: document.metadata.id.clone(),
            kind: document.metadata.kind.clone(),
            title: document.title.clone(),
            tokens: document.tokens,
            text: String::new(),
            resources: Vec::new(),
            estimated: view.tokenizer().is_estimate(),
        }
    }

    fn with_portion(self, view: View, outline: Outline, portion: &Portion) -> Result<Self> {
        let text = match portion {
            Portion::Whole => {
                return Ok(Self {
                    text: outline.text,
                    ..self
                });
            }
            Portion::Section(name) => match place::find_section(&self.path, &outline, name)? {
                Named::Sections(ranges) => ranges
                    .into_iter()
                    .map(|range| &outline.text[range])
                    .collect(),
                Named::Field { value, .. } => value + "\n",
            },
            Portion::Around(_) | Portion::Lines(_) => {
                let lines: Vec<&str> = outline.text.split_inclusive('\n').collect();
                let runs = portion.lines(&self.path, &outline)?;
                runs.iter()
                    .map(|run| lines[run.start() - 1..*run.end()].concat())
                    .collect()
            }
        };
        Ok(self.with_text(view, text))
    }

    fn with_text(self, view: View, text: String) -> Self {
        Self {
            tokens: view.tokenizer().count(&text),
            text,
            ..self
        }
    }
}
