//! What is asked of search by meaning, and what it reports. The same in every build.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::config::Config;
use crate::base::error::Result;

/// How [`Project::embed`](crate::index::Project::embed) gets its model.
#[derive(Clone, Debug, Default)]
pub struct EmbedRequest {
    /// Whether the user asked outright. Otherwise the config decides, and nothing is downloaded.
    pub requested: bool,
    /// A model's folder, or `default` for the standard model. Later calls remember it.
    pub model: Option<PathBuf>,
}

/// How much of a project can be searched by meaning.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// The name of the model's folder; `None` until there is a model.
    pub model: Option<String>,
    /// The length of its vectors.
    pub dimensions: usize,
    /// The distinct chunks in the project.
    pub chunks: usize,
    /// Those that have no vector yet.
    pub pending: usize,
    /// Those that this call embedded.
    pub added: usize,
}

/// `[context.search]`
#[derive(Deserialize)]
pub(super) struct Settings {
    pub semantic: bool,
    #[cfg(feature = "semantic")]
    pub model: String,
}

impl Settings {
    pub fn of(config: &Config) -> Result<Self> {
        config.section("context.search")
    }
}
