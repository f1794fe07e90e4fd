//! The files that the config says every session loads.

use crate::{Document, ErrorKind, Flaw, Problem, Result, Role, Snapshot, Tokenizer};

/// The configured always-load set.
#[derive(Default)]
pub(crate) struct AlwaysLoaded {
    /// In the configured order, each real file once. Ignored ones are marked private.
    pub documents: Vec<Document>,
    /// Paths and globs that name no file.
    pub missing: Vec<String>,
    /// Files that are there but cannot be read.
    pub problems: Vec<Problem>,
}

impl Snapshot {
    pub(crate) fn always_loaded(&self, tokenizer: Tokenizer) -> Result<AlwaysLoaded> {
        let (mut set, mut seen) = (AlwaysLoaded::default(), Vec::new());
        for pattern in &self.config.budget.always_load {
            let files = self.root.glob(pattern)?;
            set.missing.extend(files.is_empty().then(|| pattern.clone()));
            for path in files {
                let real = self.root.real(&path).unwrap_or_else(|_| path.clone());
                if seen.contains(&real) {
                    continue;
                }
                seen.push(real);
                match self.loaded_document(&path, tokenizer) {
                    Ok(document) => set.documents.push(document),
                    Err(error) if error.kind() == ErrorKind::NotFound => set.missing.push(path),
                    Err(error) => set.problems.push(Problem::new(
                        &path,
                        1,
                        Flaw::Unreadable,
                        format!("not counted: {error}"),
                    )),
                }
            }
        }
        Ok(set)
    }

    /// Any file of the project, parsed.
    pub(crate) fn loaded_document(&self, path: &str, tokenizer: Tokenizer) -> Result<Document> {
        let mut document = Document::parse(path, self.root.read(path)?, Role::of(path), tokenizer);
        document.private |= self.is_kept_private(path);
        Ok(document)
    }
}
