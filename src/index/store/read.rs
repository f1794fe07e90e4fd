//! Turns one swept file into its documents.

use std::io;

use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::root::{self, Root};
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::document::{Document, FileRole, conventions, packed};
use crate::index::scan::skills::is_marked_private;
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

/// Reads one file.
struct Reader<'a> {
    root: &'a Root,
    file: &'a Found,
    tokenizer: Tokenizer,
}

/// At least one document, unless the file has vanished.
pub fn read(root: &Root, file: &Found, tokenizer: Tokenizer) -> Vec<Read> {
    let mut found = Reader {
        root,
        file,
        tokenizer,
    }
    .documents();
    let mut problems = found.iter().flat_map(|read| &read.document.problems);
    let is_text_refused =
        file.fault.is_none() && problems.any(|problem| problem.rule == Rule::Unreadable);
    let is_private = file.is_private
        || file
            .skills
            .iter()
            .any(|skill| is_marked_private(root, skill))
        || (is_text_refused && is_marked_private(root, &file.path));
    let state = file.state_file.as_deref().and_then(|state_file| {
        let text = root
            .read(state_file)
            .inspect_err(|cause| log::debug!("it gives no state: {cause}"))
            .ok()?;
        conventions::state_from_file(&file.path, state_file, &text)
    });
    for read in &mut found {
        read.document.private |= is_private;
        if let Some(state) = &state {
            read.document.adopt_state(state);
        }
    }
    found
}

impl Reader<'_> {
    fn documents(&self) -> Vec<Read> {
        let Found {
            path, role, fault, ..
        } = self.file;
        if let Some(cause) = fault {
            return vec![self.without_text(Some(self.unreadable(cause)))];
        }
        if *role == FileRole::Document && FORMAT.layout.unread_extension(path).is_some() {
            return vec![self.without_text(None)];
        }
        let decoded = match root::read_bounded(&self.root.path().join(path)) {
            Ok(bytes) => text::decode(path, &bytes),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(cause) if may_pass(&cause) => {
                return vec![Read {
                    is_worth_retrying: true,
                    ..self.without_text(Some(self.unreadable(cause)))
                }];
            }
            Err(cause) => Err(self.unreadable(cause)),
        };
        match decoded {
            Ok(text) if is_archive_manifest(path) => self.packed_archive(&text),
            Ok(text) => {
                let read = self.parsed(path, text);
                let is_document = self.is_listed_by_name() || read.document.is_entity();
                vec![if is_document {
                    read
                } else {
                    self.without_text(None)
                }]
            }
            // A skill may well ship images and fonts.
            Err(_) if *role == FileRole::Resource && !paths::is_document(path) => {
                vec![self.without_text(None)]
            }
            Err(problem) => vec![self.without_text(Some(problem))],
        }
    }

    /// A hidden row for the manifest itself, and then the archive's members.
    fn packed_archive(&self, manifest: &str) -> Vec<Read> {
        let (members, problem) = packed::unpack(self.root, &self.file.path, manifest)
            .unwrap_or_else(|problem| (Vec::new(), Some(problem)));
        let members = members.into_iter().map(|member| Read {
            location: Some(member.location),
            ..self.parsed(&member.original_path, member.text)
        });
        [self.without_text(problem)]
            .into_iter()
            .chain(members)
            .collect()
    }

    fn parsed(&self, path: &str, text: String) -> Read {
        let document = Document::parse(path, text, self.file.role, self.tokenizer);
        Read {
            document,
            is_hidden: false,
            is_worth_retrying: false,
            location: None,
        }
    }

    fn without_text(&self, problem: Option<Diagnostic>) -> Read {
        let mut read = self.parsed(&self.file.path, String::new());
        read.document.problems = Vec::from_iter(problem);
        read.is_hidden = self.file.fault.is_some() || !self.is_listed_by_name();
        read
    }

    /// Whether the file is a document whatever it holds. A YAML file is one only if it is an entity.
    fn is_listed_by_name(&self) -> bool {
        paths::is_document(&self.file.path) || self.file.role == FileRole::Resource
    }

    fn unreadable(&self, cause: impl ToString) -> Diagnostic {
        Diagnostic::new(&self.file.path, 1, Rule::Unreadable, cause.to_string())
    }
}

/// Whether a failure may be gone at the next try, with no change to the file.
fn may_pass(cause: &io::Error) -> bool {
    cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::PermissionDenied
}
