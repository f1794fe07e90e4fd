//! What the index says about itself.

use serde::Serialize;

use super::{Index, Limit, Rows, is_entity, may_be_entity};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::document::FileRole;
use crate::find::semantic;
use crate::index::Entry;

const ERROR_LIMIT: Limit = Limit {
    usual: 100,
    most: 500,
};

/// The answer to [`Index::stats`].
#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    /// The number of entities, log entries included.
    pub entities: usize,
    /// The number of log entries.
    pub events: usize,
    /// The number of problems.
    pub errors: usize,
    /// The number of skills.
    pub skills: usize,
}

/// The answer to [`Index::semantic_status`].
#[derive(Clone, Debug, Serialize)]
pub struct SemanticStatus {
    /// The pieces of text that the model reads; 0 with no model.
    pub chunks: usize,
    /// Whether there is a model. ctxdex does not use sqlite-vec itself.
    pub sqlite_vec_available: bool,
    /// The same, in more words.
    pub sqlite_vec_status: VectorStatus,
    /// The chunks that have vectors.
    pub vector_rows: usize,
    /// The length of a vector.
    pub dimensions: usize,
    /// The model's name, or `none`.
    pub embedding: String,
}

/// Whether searches go by meaning.
#[derive(Clone, Debug, Serialize)]
pub struct VectorStatus {
    /// Whether there is a model.
    pub available: bool,
    /// `loaded` or `not-attempted`.
    pub stage: &'static str,
    /// What it means that there is none.
    pub error: Option<NoVectors>,
}

/// The remark that searches go by words alone.
#[derive(Clone, Copy, Debug)]
pub struct NoVectors;

impl Index<'_> {
    /// What is wrong with the files, by path: 100 problems unless `limit` is set, and at most 500.
    pub fn errors(self, limit: Option<i64>) -> Rows<Diagnostic> {
        let mut problems = self.problems();
        let total = problems.len();
        problems.truncate(ERROR_LIMIT.of(limit));
        Rows::new(problems, total, ERROR_LIMIT, Vec::new())
    }

    /// How much the index holds.
    pub fn stats(self) -> Stats {
        let mut stats = Stats {
            entities: 0,
            events: 0,
            errors: self.problems().len(),
            skills: 0,
        };
        for entry in self.view.entries().filter(|entry| self.serves(*entry)) {
            stats.entities += usize::from(is_entity(entry));
            stats.events += usize::from(entry.is_event());
            stats.skills += usize::from(entry.role() == FileRole::Skill);
        }
        stats
    }

    /// What [`Index::similar`] is based on.
    pub fn semantic_status(self) -> Result<SemanticStatus> {
        let coverage = semantic::coverage(self.view)?;
        let available = coverage.model.is_some();

        Ok(SemanticStatus {
            chunks: coverage.chunks,
            sqlite_vec_available: available,
            sqlite_vec_status: VectorStatus {
                available,
                stage: if available { "loaded" } else { "not-attempted" },
                error: (!available).then_some(NoVectors),
            },
            vector_rows: coverage.chunks - coverage.pending,
            dimensions: coverage.dimensions,
            embedding: coverage.model.unwrap_or("none".into()),
        })
    }

    fn problems(self) -> Vec<Diagnostic> {
        let is_broken = |entry: &Entry| {
            may_be_entity(*entry)
                && entry.api_version().is_some()
                && !is_entity(*entry)
                && !entry.is_private()
        };
        let message = "an entity needs `kind` and `metadata.id`";
        let report = |entry: Entry| Diagnostic::new(entry.path(), 1, Rule::Frontmatter, message);
        let mut problems = self.view.problems();
        problems.extend(self.view.entries().filter(is_broken).map(report));
        problems.sort();
        problems
    }
}
