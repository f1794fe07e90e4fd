//! Stands in for `mod.rs` in a build without the `semantic` feature.
//!
//! Asking outright is an error. A config line is not, since a whole team shares it.

mod request;

use self::request::Settings;
pub use self::request::{Coverage, EmbedRequest};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::find::filter::Selection;
use crate::find::note::Note;
use crate::find::rank::bm25::Term;
use crate::find::rank::scorer::HitScorer;
use crate::find::syntax::Query;
use crate::index::{Project, View};

/// Takes no part in ranking.
pub(crate) fn score(
    view: View,
    query: &Query,
    _: &Selection,
    _: &[Term],
    _: &mut [Vec<f32>],
    notes: &mut Vec<Note>,
) -> Result<Option<Box<dyn HitScorer>>> {
    match query.semantic {
        Some(true) => return Err(not_built()),
        None if Settings::of(view.config())?.semantic => notes.push(Note::SemanticNotBuilt),
        _ => {}
    }
    Ok(None)
}

/// Fails if embedding was requested: this build cannot search by meaning.
pub fn embed(_: &Project, _: View, request: &EmbedRequest) -> Result<Option<Coverage>> {
    if request.requested {
        Err(not_built())
    } else {
        Ok(None)
    }
}

/// Always false: this build cannot search by meaning.
pub fn has_vectors(_: View) -> bool {
    false
}

/// Always empty: this build cannot search by meaning.
pub fn coverage(_: View) -> Result<Coverage> {
    Ok(Coverage::default())
}

fn not_built() -> Error {
    Error::invalid("this build of ctxdex cannot search by meaning")
        .with_hint(NextStep::BuildWithSemantic)
}
