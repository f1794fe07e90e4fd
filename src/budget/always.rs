//! The files that the config says every session loads.

use crate::{Document, Result, Role, Snapshot, Tokenizer};

/// The configured always-load set.
pub(crate) struct AlwaysLoaded {
    /// In the configured order, each real file once. Ignored ones are marked private.
    pub documents: Vec<Document>,
}

impl Snapshot {
    pub(crate) fn always_loaded(&self, tokenizer: Tokenizer) -> Result<AlwaysLoaded> {
        let files = self.survey_always_loaded()?.files.into_iter().filter(|file| file.importer.is_none());
        let documents = files.map(|file| self.loaded_document(&file.path, tokenizer));
        Ok(AlwaysLoaded { documents: documents.collect::<Result<_>>()? })
    }

    /// Any file of the project, parsed.
    pub(crate) fn loaded_document(&self, path: &str, tokenizer: Tokenizer) -> Result<Document> {
        let mut document = Document::parse(path, self.root.read(path)?, Role::of(path), tokenizer);
        document.private |= self.is_kept_private(path);
        Ok(document)
    }
}
