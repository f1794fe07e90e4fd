//! Stands in for `mod.rs` in a build without the `semantic` feature.
//!
//! Asking outright is an error. A config line is not, since a whole team shares it.

mod request;

use self::request::Settings;
pub use self::request::{Coverage, Embed};
use crate::query::filter::Selection;
use crate::query::rank::Ranked;
use crate::query::syntax::Query;
use crate::{Error, Project, Result, Snapshot};

pub(crate) enum Meaning {}

impl Meaning {
    pub fn add(
        snapshot: &Snapshot,
        query: &Query,
        _: &Selection,
        _: &mut [Vec<f32>],
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        match query.semantic {
            Some(true) => return Err(not_built()),
            None if Settings::of(&snapshot.config)?.semantic => {
                notes.push(format!("Ranked by words alone: {}.", not_built()))
            }
            _ => {}
        }
        Ok(None)
    }

    pub fn explain(&self, _: &mut Ranked) {
        match *self {}
    }
}

impl Project {
    /// Fails if embedding was requested: this build cannot search by meaning.
    pub fn embed(&self, _: &Snapshot, request: &Embed) -> Result<Option<Coverage>> {
        if request.requested { Err(not_built()) } else { Ok(None) }
    }
}

impl Snapshot {
    /// Always false: this build cannot search by meaning.
    pub fn has_vectors(&self) -> bool {
        false
    }

    /// Always empty: this build cannot search by meaning.
    pub fn coverage(&self) -> Result<Coverage> {
        Ok(Coverage::default())
    }
}

fn not_built() -> Error {
    Error::invalid("this build of ctxdex cannot search by meaning")
        .with_hint("build it with `--features semantic`")
}
