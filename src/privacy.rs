//! Whether a file is private, indexed or not. For a document of the index, see `Entry::is_private`.

use crate::document::metadata::is_marked_private;
use crate::scan::ignores::Ignores;
use crate::{Document, Frontmatter, Result, Role, Snapshot, Tokenizer, paths};

impl Snapshot {
    /// Whether reports must show nothing of a file's `text`.
    pub(crate) fn is_private_file(&self, path: &str, text: &str) -> bool {
        self.is_kept_private(path) || says_private(text)
    }

    /// Like [`Snapshot::is_private_file`], for the notes that agents leave each other, which are
    /// often ignored by git and still meant to be read.
    pub(crate) fn is_private_note(&self, path: &str, text: &str) -> bool {
        self.root.real(path).is_ok_and(|real| paths::is_private(&real)) || says_private(text)
    }

    /// Whether a file's place makes it private. One that git ignores, or that lies outside the
    /// project, is somebody's own.
    pub(crate) fn is_kept_private(&self, path: &str) -> bool {
        let Some(real) = self.root.real(path).ok().filter(|_| !path.starts_with("~/")) else { return true };
        paths::is_private(path)
            || paths::is_private(&real)
            || (self.entry(&real).is_none() && Ignores::cover(&self.root, &real))
    }

    /// Any file of the project, parsed, and marked private if its place makes it so.
    pub(crate) fn parse_file(&self, path: &str, tokenizer: Tokenizer) -> Result<Document> {
        let mut document = Document::parse(path, self.root.read(path)?, Role::of(path), tokenizer);
        document.private |= self.is_kept_private(path);
        Ok(document)
    }
}

fn says_private(text: &str) -> bool {
    is_marked_private(&Frontmatter::of_markdown(text).fields)
}
