//! Parses one file. Parsing never fails: a broken file gives a document and its problems.

mod blurb;
mod code_blocks;
pub(crate) mod conventions;
pub(crate) mod fences;
mod field_faults;
pub(crate) mod format;
mod frontmatter;
pub(crate) mod generated;
pub mod handoff;
mod lenient;
pub(crate) mod links;
pub(crate) mod markdown;
pub(crate) mod metadata;
mod outline;
pub(crate) mod packed;
pub(crate) mod passage;
mod sentences;
mod title;
pub(crate) mod units;
pub(crate) mod value;
pub(crate) mod words;
mod yaml;

use std::ops::Range;

use self::format::Format;
pub use self::frontmatter::Frontmatter;
pub use self::links::{Link, Relation};
use self::markdown::Structure;
pub use self::metadata::{Metadata, Status};
pub use self::outline::{Outline, Section};
use self::title::{Body, Stated};
pub use self::value::{Node, Value};
use crate::base::diagnostic::Diagnostic;
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};

const TITLE_CHARS: usize = 500;
const SUMMARY_CHARS: usize = 1100;

/// What a file is in its tree, which its place decides.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
#[rkyv(attr(doc(hidden)))]
pub enum FileRole {
    /// An entity or any other document.
    Document,
    /// A `SKILL.md`.
    Skill,
    /// Any other file in a skill's folder: searchable, but never an entity.
    Resource,
    /// A folder's `INDEX.md`.
    Page,
}

impl FileRole {
    /// The role of a file that lies outside any other skill's folder.
    pub fn of(path: &str) -> Self {
        match paths::name(path) {
            name if name.eq_ignore_ascii_case("SKILL.md") => Self::Skill,
            name if generated::is_page_name(name) => Self::Page,
            _ => Self::Document,
        }
    }

    /// The kind that a file has by its role, whatever its fields say.
    fn kind(self) -> Option<&'static str> {
        match self {
            Self::Document => None,
            Self::Skill => Some("Skill"),
            Self::Resource => Some("Resource"),
            Self::Page => Some("Index"),
        }
    }
}

/// One parsed file.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its path in the project.
    pub path: String,
    /// What it is in the tree.
    pub role: FileRole,
    /// Its title, its first heading, or its file name.
    pub title: String,
    /// Its description, or else its first paragraph.
    pub summary: Option<String>,
    /// The well-known fields.
    pub metadata: Metadata,
    /// All of the frontmatter.
    pub fields: Node,
    /// Its text and sections.
    pub outline: Outline,
    /// What it points to.
    pub links: Vec<Link>,
    /// The cost of the whole file.
    pub tokens: usize,
    /// Whether its fields or its folder make it private.
    pub private: bool,
    /// What is wrong with it.
    pub problems: Vec<Diagnostic>,
    pub(crate) body_start: usize,
    /// The generated block of an index page, or the map; otherwise empty.
    pub(crate) generated: Range<usize>,
    /// Whether the summary is a field, and so says what the whole document is for.
    pub(crate) is_described: bool,
}

impl Document {
    /// Parses `text`, which has `\n` line ends, as the file at `path`.
    pub fn parse(path: &str, text: String, role: FileRole, tokenizer: Tokenizer) -> Self {
        let is_yaml = role == FileRole::Document && paths::is_yaml(path);
        let format = Format::of(path);
        let has_markup = paths::is_document(path) || (role != FileRole::Resource && !is_yaml);
        let Frontmatter {
            fields,
            body_start,
            fault,
        } = match (is_yaml, has_markup) {
            (true, _) => Frontmatter::of_yaml(&text),
            (_, true) => format.frontmatter(&text),
            _ => Frontmatter::default(),
        };
        let body = &text[body_start..];
        let structure = if has_markup {
            format.structure(body)
        } else {
            Structure::default()
        };
        let generated = generated::listing_in(body, role == FileRole::Page).unwrap_or_default();

        // A resource's frontmatter is a template for others to fill in.
        let no_fields = Node::default();
        let own_fields = if role == FileRole::Resource {
            &no_fields
        } else {
            &fields
        };
        let fault = fault.filter(|_| role != FileRole::Resource);
        let mut problems = Vec::from_iter(fault.map(|fault| fault.in_file(path)));
        let mut metadata = Metadata::read(path, own_fields, &mut problems);
        if let Some(kind) = role.kind() {
            metadata.kind = Some(kind.into());
        }

        let mut links = links::Collector::new(path, metadata.id.as_deref());
        links.add_fields(own_fields);
        links.add_body(
            body,
            text::line_at(&text, body_start),
            &structure.links,
            generated.clone(),
        );

        let Stated { title, description } = Stated::in_fields(own_fields, metadata.kind.as_deref());
        let body = Body {
            text: body,
            format,
            blocks: &structure.blocks,
            generated: generated.clone(),
        };
        let title = title.unwrap_or_else(|| match role {
            FileRole::Skill => paths::name(paths::parent(path)).into(),
            FileRole::Resource if !has_markup => paths::name(path).into(),
            _ => body.title().unwrap_or_else(|| paths::stem(path).into()),
        });
        let is_described = description.is_some();
        let summary = description.or_else(|| body.first_paragraph());

        let passages = passage::tile(&text, &fields, body_start, &structure.blocks, tokenizer);
        Self {
            path: path.into(),
            role,
            title: text::one_line(&title, TITLE_CHARS),
            is_described,
            summary: summary.map(|summary| text::one_line(&summary, SUMMARY_CHARS)),
            links: links.links,
            tokens: passage::total_tokens(&text, &passages, tokenizer),
            private: paths::is_private(path) || metadata::is_marked_private(&fields),
            generated: body_start + generated.start..body_start + generated.end,
            outline: Outline {
                text,
                passages,
                format,
            },
            metadata,
            fields,
            problems,
            body_start,
        }
        .with_conventions()
        .with_field_faults()
    }

    /// The text after the frontmatter.
    pub fn body(&self) -> &str {
        &self.outline.text[self.body_start..]
    }

    /// Where it stands, by its state.
    pub fn status(&self) -> Status {
        match self.metadata.status(&self.path) {
            Status::Standing
                if self
                    .links
                    .iter()
                    .any(|link| link.relation == Relation::SupersededBy) =>
            {
                Status::Retired
            }
            status => status,
        }
    }

    /// Whether it has processkit's envelope: `apiVersion`, `kind` and an ID.
    pub fn is_entity(&self) -> bool {
        self.role == FileRole::Document
            && self.metadata.id.is_some()
            && self.fields.get("apiVersion").is_some()
    }
}
