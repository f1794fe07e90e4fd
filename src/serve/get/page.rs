//! Level 0: the index page that covers a folder or a document.

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::document::{Document, FileRole};
use crate::find::names;
use crate::index::View;
use crate::serve::pages::CurrentPages;

/// The nearest page at or above a folder or document, as it would be written now.
pub fn nearest(view: View, pages: &CurrentPages, reference: &str) -> Result<Document> {
    let typed = view.root().relative(reference)?;
    let is_folder = view.root().resolve(&typed)?.is_dir();
    let start = if is_folder {
        &*typed
    } else {
        names::resolve(view, reference)?.path()
    };
    for folder in paths::ancestors(start) {
        for path in [GUARDED_PAGE, PAGE].map(|name| paths::join(folder, name)) {
            if let Some(text) = text_of(view, pages, &path)? {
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

fn text_of(view: View, pages: &CurrentPages, path: &str) -> Result<Option<String>> {
    if let Some(text) = pages.unwritten(path) {
        return Ok(Some(text));
    }
    let Some(page) = view
        .entry(path)
        .filter(|page| page.role() == FileRole::Page)
    else {
        return Ok(None);
    };
    let text = view.root().read(path)?;
    let text = pages.corrected(page.real_path(), &text).unwrap_or(text);
    // A page that should go has no text left.
    Ok(Some(text).filter(|text| !text.is_empty()))
}
