//! The seam through which another opinion, such as a model's, joins the ranking.

use super::Ranked;
use super::bm25::Term;
use crate::base::error::Result;
use crate::find::filter::Selection;
use crate::find::note::Note;
use crate::find::syntax::Query;
use crate::index::View;

/// Looks at a query and its terms, and adds to `scores`, which hold each layer's documents' scores
/// by words. It gives `None` if it takes no part.
pub type Scorer = fn(
    view: View,
    query: &Query,
    selection: &Selection,
    terms: &[Term],
    scores: &mut [Vec<f32>],
    notes: &mut Vec<Note>,
) -> Result<Option<Box<dyn HitScorer>>>;

/// What a [`Scorer`] has to say about the best documents.
pub trait HitScorer {
    /// Gives `hit` the reason for what it gained, and adds to the scores of its passages.
    fn rescore(&self, hit: &mut Ranked);
}
