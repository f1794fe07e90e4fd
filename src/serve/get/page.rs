//! Level 0: the index page that covers a folder or a document.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::{paths, text};
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::document::{Document, FileRole};
use crate::find::names;
use crate::index::{Entry, View};
use crate::serve::pages;

/// Finds pages as they would be written now, so that none is stale.
pub struct PageFinder<'a> {
    view: View<'a>,
    /// The text that each stale page should have, or `None` for one that should go. Working this
    /// out takes a pass over the tree, so it is done once at most.
    stale: OnceCell<HashMap<String, Option<String>>>,
}

impl<'a> PageFinder<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self {
            view,
            stale: OnceCell::new(),
        }
    }

    /// The nearest page at or above a folder or document.
    pub fn nearest(&self, reference: &str) -> Result<Document> {
        let view = self.view;
        let typed = view.root().relative(reference)?;
        let is_folder = view.root().resolve(&typed)?.is_dir();
        let start = if is_folder {
            &*typed
        } else {
            names::resolve(view, reference)?.path()
        };
        for folder in paths::ancestors(start) {
            for path in [GUARDED_PAGE, PAGE].map(|name| paths::join(folder, name)) {
                if let Some(text) = self.text_of(&path)? {
                    return Ok(Document::parse(
                        &path,
                        text,
                        FileRole::Page,
                        view.tokenizer(),
                    ));
                }
            }
        }
        Err(Error::not_found(format!("no index page covers {start}"))
            .with_hint("only context/, or the folders in `[context.index] roots`, get pages"))
    }

    /// An index page or the map as it should be now, if `entry` is one and its file is out of date.
    /// The file may still name a document that has since been hidden.
    pub fn refreshed(&self, entry: Entry) -> Result<Option<Document>> {
        let path = entry.real_path();
        if !pages::is_generated(self.view, path) {
            return Ok(None);
        }
        let Some(wanted) = self.stale().get(path) else {
            return Ok(None);
        };
        let text = text::decode(path, wanted.as_deref().unwrap_or_default().as_bytes())?;
        Ok(Some(Document::parse(
            entry.path(),
            text,
            entry.role(),
            self.view.tokenizer(),
        )))
    }

    fn stale(&self) -> &HashMap<String, Option<String>> {
        self.stale.get_or_init(|| {
            let (stale, _) = pages::stale_pages(self.view);
            stale
                .into_iter()
                .map(|page| (page.path, page.wanted))
                .collect()
        })
    }

    fn text_of(&self, path: &str) -> Result<Option<String>> {
        match self.stale().get(path) {
            Some(Some(wanted)) => Ok(Some(text::decode(path, wanted.as_bytes())?)),
            Some(None) => Ok(None),
            None => {
                let page = self
                    .view
                    .entry(path)
                    .filter(|page| page.role() == FileRole::Page);
                page.map(|_| self.view.root().read(path)).transpose()
            }
        }
    }
}
