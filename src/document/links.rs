//! What a document points to: other files by link, other documents by ID.

use std::ops::Range;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use super::markdown::RawLink;
use super::value::{Node, same_key, unscoped};
use crate::base::config::FORMAT;
use crate::base::paths;

const MAX_ID_BYTES: usize = 200;

/// A pointer from one document to a file or an ID. It may lead nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<S = String> {
    /// A project path for [`Relation::File`], else an ID or a name.
    pub target: S,
    /// Where it first occurs.
    pub line: usize,
    /// How it is written.
    pub relation: Relation,
}

/// How a [`Link`] is written, which says how much weight it bears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
#[rkyv(attr(doc(hidden)))]
pub enum Relation {
    /// A Markdown link or image.
    File,
    /// A `[[wiki link]]`.
    Wiki,
    /// Something shaped like an ID, in prose or in any other field.
    Mention,
    /// A field such as `related`, whose whole value is shaped like an ID.
    Reference,
    /// A field such as `parent` or `blocked_by`.
    DependsOn,
    /// The `supersedes` field.
    Supersedes,
    /// The `superseded_by` field.
    SupersededBy,
}

/// Collects links in file order, each once.
pub struct Collector<'a> {
    path: &'a str,
    own_id: Option<&'a str>,
    seen: HashSet<(String, Relation)>,
    pub links: Vec<Link>,
}

impl<'a> Collector<'a> {
    pub fn new(path: &'a str, own_id: Option<&'a str>) -> Self {
        Self { path, own_id, seen: HashSet::default(), links: Vec::new() }
    }

    pub fn add_fields(&mut self, fields: &Node) {
        let names = &FORMAT.fields;
        let relations = [
            (&names.supersedes, Relation::Supersedes),
            (&names.superseded_by, Relation::SupersededBy),
            (&names.depends_on, Relation::DependsOn),
        ];
        fields.each_scalar(&mut |keys, value, line| {
            let value = value.trim();
            let is_field = |names: &[String]| matches!(unscoped(keys), [key] if names.iter().any(|it| same_key(it, key)));
            let declared = relations.iter().find(|(names, _)| is_field(names));
            match declared {
                Some((_, relation)) if !value.is_empty() && !value.contains(char::is_whitespace) => {
                    self.add(value, line, *relation);
                }
                _ => {
                    let field = unscoped(keys).first().unwrap_or(&"");
                    for id in ids(value) {
                        let refers = id.len() == value.len() && names.references.iter().any(|it| same_key(it, field));
                        let whole = if refers { Relation::Reference } else { Relation::Mention };
                        self.add(&value[id], line, declared.map_or(whole, |(_, relation)| *relation));
                    }
                }
            }
        });
    }

    /// Adds the links and mentions of a body that starts on `line`, but for those in `skipped`.
    pub fn add_body(&mut self, body: &str, mut line: usize, links: &[RawLink], skipped: Range<usize>) {
        let mentions = ids(body).map(|id| (id.start, Some((body[id].to_owned(), Relation::Mention))));
        let mut found: Vec<_> =
            links.iter().map(|link| (link.offset, self.target_of(link))).chain(mentions).collect();
        found.sort_by_key(|(offset, _)| *offset);
        let mut counted = 0;
        for (offset, link) in found {
            line += memchr::memchr_iter(b'\n', &body.as_bytes()[counted..offset]).count();
            counted = offset;
            if let Some((target, relation)) = link.filter(|_| !skipped.contains(&offset)) {
                self.add(&target, line, relation);
            }
        }
    }

    fn target_of(&self, link: &RawLink) -> Option<(String, Relation)> {
        match link.is_wiki {
            // In a table, the bar before a wiki link's alias is escaped.
            true => Some((
                link.destination.split('#').next()?.trim_end_matches('\\').trim().to_owned(),
                Relation::Wiki,
            )),
            false => Some((file_target(self.path, &link.destination)?, Relation::File)),
        }
    }

    fn add(&mut self, target: &str, line: usize, relation: Relation) {
        if !target.is_empty() && Some(target) != self.own_id && self.seen.insert((target.into(), relation)) {
            self.links.push(Link { target: target.into(), line, relation });
        }
    }
}

/// The project path that a Markdown link in the file `from` leads to. `None` for a URL, an anchor,
/// or a path that leaves the project.
pub fn file_target(from: &str, destination: &str) -> Option<String> {
    let path = destination.split(['#', '?']).next().filter(|path| !path.is_empty())?;
    if path.starts_with("//") || path.split('/').next()?.contains(':') {
        return None;
    }
    let folder = if path.starts_with('/') { "" } else { paths::parent(from) };
    paths::follow(folder, &percent_decode_str(path).decode_utf8().ok()?)
}

/// Where `text` has a capital prefix, a hyphen, and either a known prefix or a number.
fn ids(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let is_inner = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let mut taken = 0;
    memchr::memchr_iter(b'-', bytes).filter_map(move |hyphen| {
        let letters =
            bytes.get(taken..hyphen)?.iter().rev().take_while(|byte| byte.is_ascii_uppercase()).count();
        let start = hyphen - letters;
        let first = bytes.get(hyphen + 1).filter(|_| letters >= 2)?;
        let is_known =
            || first.is_ascii_alphabetic() && FORMAT.kind_with_prefix(&text[start..hyphen]).is_some();
        if bytes[..start].last().is_some_and(is_inner) || !(first.is_ascii_digit() || is_known()) {
            return None;
        }
        // A dot belongs to the ID only before a digit: `BACK-12.1`, but not `BACK-12.md`.
        let goes_on = |at: &usize| {
            is_inner(&bytes[*at]) || (bytes[*at] == b'.' && bytes.get(at + 1).is_some_and(u8::is_ascii_digit))
        };
        taken = (hyphen..bytes.len()).find(|at| !goes_on(at)).unwrap_or(bytes.len());
        let id = text[start..taken].trim_end_matches(['-', '_']);
        (id.len() <= MAX_ID_BYTES).then_some(start..start + id.len())
    })
}
