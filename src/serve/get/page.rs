//! Level 0: the index page that covers a folder or a document.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::{paths, text};
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::document::{Document, FileRole};
use crate::find::names;
use crate::index::View;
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
        Self { view, stale: OnceCell::new() }
    }

    /// The nearest page at or above a folder or document.
    pub fn nearest(&self, reference: &str) -> Result<Document> {
        let view = self.view;
        let typed = view.root().relative(reference)?;
        let is_folder = view.root().resolve(&typed)?.is_dir();
        let start = if is_folder { &*typed } else { names::resolve(view, reference)?.path() };
        for folder in paths::ancestors(start) {
            for path in [GUARDED_PAGE, PAGE].map(|name| paths::join(folder, name)) {
                if let Some(text) = self.text_of(&path)? {
                    return Ok(Document::parse(&path, text, FileRole::Page, view.tokenizer()));
                }
            }
        }
        Err(Error::not_found(format!("no index page covers {start}"))
            .with_hint("only context/, or the folders in `[context.index] roots`, get pages"))
    }

    fn text_of(&self, path: &str) -> Result<Option<String>> {
        let stale = self.stale.get_or_init(|| {
            let (stale, _) = pages::stale_pages(self.view);
            stale.into_iter().map(|page| (page.path, page.wanted)).collect()
        });
        match stale.get(path) {
            Some(Some(wanted)) => Ok(Some(text::decode(path, wanted.as_bytes())?)),
            Some(None) => Ok(None),
            None => {
                let page = self.view.entry(path).filter(|page| page.role() == FileRole::Page);
                page.map(|_| self.view.root().read(path)).transpose()
            }
        }
    }
}
