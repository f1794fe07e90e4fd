//! Keeps an outdated listing from being served. It may name a document that has since been hidden.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::stale::{Outcome, compare_all};
use crate::base::text;
use crate::document::FileRole;
use crate::document::generated::listing_in;
use crate::index::View;

const UNCHECKED: &str =
    "<!-- The generated list is left out, since it cannot be compared with the documents. -->\n";

/// The index pages and the map as they would be written now.
pub struct CurrentPages<'a> {
    view: View<'a>,
    /// This takes a pass over the tree, so it is worked out once at most.
    outcomes: OnceLock<HashMap<String, Outcome>>,
}

impl<'a> CurrentPages<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self {
            view,
            outcomes: OnceLock::new(),
        }
    }

    /// What to serve in place of `text`, which the file `path` holds. It is `None` only if the text
    /// has no generated listing, or one that is known to be current.
    pub fn corrected(&self, path: &str, text: &str) -> Option<String> {
        let listing = listing_in(text, FileRole::of(path) == FileRole::Page)?;
        match self.outcomes().get(path) {
            Some(Ok(None)) => None,
            Some(Ok(Some(_))) => Some(self.unwritten(path).unwrap_or_default()),
            // The markers are damaged, the checkout is sparse, or the folder no longer gets a page.
            Some(Err(_)) | None => {
                Some([&text[..listing.start], UNCHECKED, &text[listing.end..]].concat())
            }
        }
    }

    /// The text that the page `path` should have, if its file is missing or says something else.
    pub fn unwritten(&self, path: &str) -> Option<String> {
        let stale = self.outcomes().get(path)?.as_ref().ok()?.as_ref()?;
        text::decode(path, stale.wanted.as_ref()?.as_bytes()).ok()
    }

    fn outcomes(&self) -> &HashMap<String, Outcome> {
        self.outcomes
            .get_or_init(|| compare_all(self.view).into_iter().collect())
    }
}
