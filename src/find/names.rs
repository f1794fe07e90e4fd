//! Finds the document that a path, an ID, part of an ID, a name or a title refers to.

use unicode_normalization::UnicodeNormalization;

use super::place::Place;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::base::{paths, text};
use crate::document::{FileRole, Link, Relation, words};
use crate::index::store::field::Field;
use crate::index::store::keys;
use crate::index::store::postings::Pattern;
use crate::index::{Entry, View};

const LISTED_CANDIDATES: usize = 12;

/// How a text names a document, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// Its path.
    Path,
    /// Its whole ID.
    Id,
    /// A skill's name.
    SkillName,
    /// The distinctive part of an ID, such as `WarmOak` or `BACK-WarmOak`.
    ShortId,
    /// Its title.
    Title,
    /// Its file's name, or the end of its path.
    FileName,
    /// The title with one letter wrong.
    NearTitle,
    /// Any run of an ID's parts.
    IdPart,
}

impl Naming {
    /// How `typed`, whose words are `folded`, names `entry`, if it does.
    fn of(typed: &str, folded: &str, entry: Entry) -> Option<Self> {
        let (path, role) = (entry.path(), entry.role());
        let file_name = keys::file_name(path, role);
        let id = entry.id().unwrap_or(file_name);
        let reads = |name: &str| !folded.is_empty() && words::normalised(name) == folded;
        let is_one_word = !typed.contains(char::is_whitespace);
        Some(match () {
            _ if path == typed => Self::Path,
            _ if role == FileRole::Page => return None,
            _ if entry.id().is_some_and(reads) => Self::Id,
            _ if role == FileRole::Skill && (reads(file_name) || reads(entry.title())) => {
                Self::SkillName
            }
            _ if entry.id().is_some_and(|id| is_same_id(id, typed)) => Self::ShortId,
            _ if is_one_word && is_short_id(typed, id) => Self::ShortId,
            _ if reads(entry.title()) => Self::Title,
            _ if reads(file_name) || ends_with_path(path, typed) => Self::FileName,
            _ if is_one_word && is_run_of(typed, id) => Self::IdPart,
            _ => return None,
        })
    }
}

/// The one document that `reference` names: by path, ID, part of an ID, skill name, title or
/// file name. A place in a document, such as `path:7`, names that document.
pub fn resolve<'a>(view: View<'a>, reference: &str) -> Result<Entry<'a>> {
    let reference = Place::parse(view, reference).name;
    match candidates(view, reference)?.as_slice() {
        [only] => Ok(*only),
        [] => Err(unknown(view, reference)),
        several => Err(ambiguous(reference, several)),
    }
}

fn unknown(view: View, reference: &str) -> Error {
    let typed = text::one_line(reference, 200);
    let hint = if view.root().exists(reference) {
        "what is private, ignored, excluded or not Markdown is not served".into()
    } else {
        NextStep::Search(typed.clone())
    };
    Error::not_found(format!("no document is named `{typed}`")).with_hint(hint)
}

fn ambiguous(reference: &str, candidates: &[Entry]) -> Error {
    let mut message = format!("`{reference}` fits {} documents:", candidates.len());
    for entry in candidates.iter().take(LISTED_CANDIDATES) {
        message += &format!(
            "\n  {}  {}",
            entry.path(),
            text::one_line(entry.title(), 80)
        );
    }
    if candidates.len() > LISTED_CANDIDATES {
        message += &format!("\n  and {} more", candidates.len() - LISTED_CANDIDATES);
    }
    Error::new(ErrorKind::Ambiguous, message).with_hint("give a path, or more of the ID")
}

/// `path` as typed, and with its accents composed and decomposed. macOS stores names in the last
/// form, and keyboards give the other.
pub(super) fn unicode_forms(path: &str) -> Vec<String> {
    let mut forms = vec![path.into(), path.nfc().collect(), path.nfd().collect()];
    forms.dedup();
    forms
}

/// The documents that `reference` names equally well, in path order.
pub fn candidates<'a>(view: View<'a>, reference: &str) -> Result<Vec<Entry<'a>>> {
    let mut named: Vec<(Naming, Entry)> = named(view, reference)
        .into_iter()
        .map(|(naming, _, entry)| (naming, entry))
        .collect();
    named.retain(|(_, entry)| view.shows(*entry));
    if named.is_empty() {
        // Only slugs, the former paths of packed documents, and paths that mix both forms of
        // accents are left. No term holds those.
        let is_at_path = |entry: Entry| {
            entry.path() == reference
                || (!reference.is_ascii() && entry.path().nfc().eq(reference.nfc()))
        };
        let is_in_id =
            |entry: Entry| is_run_of(reference, entry.id().unwrap_or(paths::stem(entry.path())));
        let fits = |entry: &Entry| {
            is_at_path(*entry) || (entry.role() != FileRole::Page && is_in_id(*entry))
        };
        named.extend(
            view.entries()
                .filter(fits)
                .map(|entry| (Naming::IdPart, entry)),
        );
    }
    // A live document outranks its namesake beside the tree, in the archive, or among a skill's files.
    let claim = |&(naming, entry): &(Naming, Entry)| {
        let is_exact = entry.id() == Some(reference)
            || paths::stem(entry.path()) == reference
            || paths::name(entry.path()) == reference;
        (
            naming,
            !entry.is_in_tree(),
            entry.is_archived(),
            entry.role() == FileRole::Resource,
            !is_exact,
        )
    };
    let best = named.iter().map(claim).min();
    let mut found: Vec<Entry> = named
        .iter()
        .filter(|candidate| Some(claim(candidate)) == best)
        .map(|(_, entry)| *entry)
        .collect();
    found.sort_by(|a, b| a.file_order(*b));
    Ok(found)
}

/// The cheapest ID or name that means `entry` alone, if it has one.
pub(crate) fn short_name<'a>(view: View, entry: Entry<'a>) -> Option<&'a str> {
    let names = match (entry.role(), entry.id()) {
        (FileRole::Skill, _) => vec![entry.title()],
        (_, Some(id)) => {
            let last = keys::distinctive_parts(id).last();
            vec![
                &id[..last
                    .and_then(|part| Some(id.find(part)? + part.len()))
                    .unwrap_or(id.len())],
                id,
            ]
        }
        _ => Vec::new(),
    };
    names
        .into_iter()
        .find(|name| candidates(view.with_archived(true), name).is_ok_and(|found| found == [entry]))
}

/// Every document that the index can tell `typed` names, with its layer's number.
pub(crate) fn named<'a>(view: View<'a>, typed: &str) -> Vec<(Naming, usize, Entry<'a>)> {
    let files = files_meant(view, typed);
    let unpadded = text::unpadded(typed);
    let mut names = vec![
        typed,
        &unpadded,
        paths::stem(typed),
        paths::name(paths::parent(typed)),
    ];
    if !typed.contains(char::is_whitespace) {
        // An ID has every part of its short form, so one is enough to find it.
        match keys::distinctive_parts(typed).last() {
            Some(part) => names.push(part),
            None => names.extend(typed.split('-').take(4)),
        }
    }
    let mut handles: Vec<String> = names
        .into_iter()
        .filter(|name| !name.is_empty())
        .map(keys::handle)
        .collect();
    handles.sort();
    handles.dedup();

    let (mut named, folded) = (Vec::new(), words::normalised(typed));
    for (index, layer) in view.layers().iter().enumerate() {
        let in_file = |path: &String| {
            let first = layer.within(path).filter_map(|doc| layer.entry(doc)).next();
            first.filter(|entry| entry.path() == path)
        };
        named.extend(
            files
                .iter()
                .find_map(in_file)
                .map(|entry| (Naming::Path, index, entry)),
        );
        let mut docs = Vec::new();
        for handle in &handles {
            docs.extend(
                layer
                    .docs_with(Field::Keys, &Pattern::Exact(handle.clone()))
                    .ones()
                    .map(|doc| doc as u32),
            );
        }
        docs.sort_unstable();
        docs.dedup();
        for entry in docs.into_iter().filter_map(|doc| layer.entry(doc)) {
            if !named
                .iter()
                .any(|(naming, _, known)| *naming == Naming::Path && *known == entry)
            {
                named
                    .extend(Naming::of(typed, &folded, entry).map(|naming| (naming, index, entry)));
            }
        }
    }
    named
}

/// The files that `typed` may be the path of. A link, or a skill's folder, stands for the file
/// behind it.
fn files_meant(view: View, typed: &str) -> Vec<String> {
    let Some(path) = view
        .root()
        .relative(typed)
        .ok()
        .filter(|_| !typed.is_empty())
    else {
        return Vec::new();
    };
    let forms = unicode_forms(&path);
    let mut files: Vec<String> = forms
        .iter()
        .map(|folder| paths::join(folder, "SKILL.md"))
        .collect();
    if typed.contains(['/', '.']) {
        files.extend(view.root().real(&path).ok().map(String::from));
    }
    files.extend(forms);
    files.retain(|file| !file.is_empty());
    files
}

impl<S: AsRef<str>> Link<S> {
    /// Whether this link means `entry`. A shortened ID can mean several documents.
    pub fn leads_to(&self, entry: Entry) -> bool {
        let (target, path) = (self.target.as_ref(), entry.path());
        let file_name = keys::file_name(path, entry.role());
        match self.relation {
            Relation::File => {
                let is_skills_folder =
                    entry.role() == FileRole::Skill && target == paths::parent(path);
                // Sphinx and most docs sites name a page without its extension.
                let is_page = paths::is_document(path) && target == paths::without_extension(path);
                target == path || is_skills_folder || is_page
            }
            Relation::Wiki => {
                [file_name, entry.title()]
                    .iter()
                    .any(|name| name.to_lowercase() == target.to_lowercase())
                    || entry.id() == Some(target)
                    || ends_with_path(&path.to_lowercase(), &target.to_lowercase())
            }
            _ => {
                let id = entry.id().unwrap_or(file_name);
                is_same_id(id, target) || file_name == target || is_short_id(target, id)
            }
        }
    }
}

/// Letter case and leading zeros make no difference: `task-7` is `TASK-007`.
fn is_same_id(one: &str, other: &str) -> bool {
    text::unpadded(one).eq_ignore_ascii_case(&text::unpadded(other))
}

/// Whether `typed` is some of the parts of `id`, in order, with a distinctive one among them.
fn is_short_id(typed: &str, id: &str) -> bool {
    let mut parts = id.split(['-', ' ']);
    typed
        .split('-')
        .all(|wanted| parts.any(|part| is_same_id(part, wanted)))
        && keys::distinctive_parts(id)
            .any(|part| typed.split('-').any(|wanted| is_same_id(part, wanted)))
}

/// Whether `typed` is one or more whole, neighbouring parts of `id`.
pub(crate) fn is_run_of(typed: &str, id: &str) -> bool {
    let mut starts = std::iter::once(0).chain(id.match_indices('-').map(|(at, _)| at + 1));
    starts.any(|start| match id[start..].split_at_checked(typed.len()) {
        Some((run, rest)) => {
            !run.is_empty()
                && run.eq_ignore_ascii_case(typed)
                && (rest.is_empty() || rest.starts_with('-'))
        }
        None => false,
    })
}

/// Whether `typed` is the last components of `path`, with or without the extension.
fn ends_with_path(path: &str, typed: &str) -> bool {
    let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
    [path, bare].iter().any(|form| {
        form.strip_suffix(typed)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    })
}
