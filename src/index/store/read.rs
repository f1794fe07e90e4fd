//! Turns one swept file into its documents.

use std::io;

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::root::{self, Root};
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::document::{Document, FileRole, Frontmatter, metadata, packed};
use crate::index::scan::{Found, is_archive_manifest};

/// A document, as far as its file could be read.
pub struct Read {
    pub document: Document,
    /// Whether it only stands for a file that holds no document.
    pub is_hidden: bool,
    /// Whether reading failed for a reason that may pass, such as too many open files.
    pub is_worth_retrying: bool,
    /// Its place in a packed archive.
    pub location: Option<String>,
}

/// At least one document, unless the file has vanished.
pub fn read(root: &Root, file: &Found, tokenizer: Tokenizer) -> Vec<Read> {
    let mut found = documents(root, file, tokenizer);
    let is_unreadable = |read: &Read| {
        file.fault.is_none() && read.document.problems.iter().any(|it| it.rule == Rule::Unreadable)
    };
    let is_private = file.is_private
        || file.skill.as_ref().is_some_and(|skill| is_marked_private(root, skill))
        || (found.iter().any(is_unreadable) && is_marked_private(root, &file.path));
    found.iter_mut().for_each(|read| read.document.private |= is_private);
    found
}

/// A mark counts even in a file whose text is refused.
fn is_marked_private(root: &Root, path: &str) -> bool {
    let bytes = root.read_bytes(path).unwrap_or_default();
    metadata::is_marked_private(&Frontmatter::of_file(path, &encoding_rs::UTF_8.decode(&bytes).0).fields)
}

fn documents(root: &Root, file: &Found, tokenizer: Tokenizer) -> Vec<Read> {
    let path = &file.path;
    let is_markdown = paths::is_markdown(path);
    let parse = |path: &str, text| Document::parse(path, text, file.role, tokenizer);
    let textless = |problem: Option<Diagnostic>| {
        let is_listed = file.fault.is_none() && (is_markdown || file.role == FileRole::Resource);
        let document = Document { problems: Vec::from_iter(problem), ..parse(path, String::new()) };
        Read { document, is_hidden: !is_listed, is_worth_retrying: false, location: None }
    };
    let unreadable = |cause: String| Diagnostic::new(path, 1, Rule::Unreadable, cause);
    let text = match &file.fault {
        Some(cause) => Err(unreadable(cause.to_string())),
        None => match root::read_bounded(&root.path().join(path)) {
            Ok(bytes) => text::decode(path, &bytes),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(cause)
                if cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::PermissionDenied =>
            {
                return vec![Read {
                    is_worth_retrying: true,
                    ..textless(Some(unreadable(cause.to_string())))
                }];
            }
            Err(cause) => Err(unreadable(cause.to_string())),
        },
    };
    let text = match text {
        Ok(text) => text,
        // A skill may well ship images and fonts.
        Err(_) if file.role == FileRole::Resource && !is_markdown => return vec![textless(None)],
        Err(problem) => return vec![textless(Some(problem))],
    };
    if is_archive_manifest(path) {
        let (members, problem) =
            packed::unpack(root, path, &text).unwrap_or_else(|problem| (Vec::new(), Some(problem)));
        let members = members.into_iter().map(|member| Read {
            document: parse(&member.original_path, member.text),
            is_hidden: false,
            is_worth_retrying: false,
            location: Some(member.location),
        });
        return [textless(problem)].into_iter().chain(members).collect();
    }
    let document = parse(path, text);
    if is_markdown || file.role == FileRole::Resource || document.is_entity() {
        vec![Read { document, is_hidden: false, is_worth_retrying: false, location: None }]
    } else {
        vec![textless(None)]
    }
}
