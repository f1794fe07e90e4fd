//! Search by meaning: a small embedding model's opinion, added to the ranker's.
//!
//! ```text
//! document → chunk → embedder → vectors ┐
//!            table (chunks per document) ┴→ meaning → the ranker
//! ```
//!
//! Without the `semantic` feature, `absent.rs` stands in for this file.

mod chunk;
mod claims;
mod download;
mod embed;
mod embedder;
mod encoder;
mod meaning;
mod model;
mod pooling;
mod request;
mod table;
mod unusable;
mod user_cache;
mod vectors;

pub use self::embed::{coverage, embed, has_vectors};
pub(crate) use self::meaning::score;
pub use self::request::{Coverage, EmbedRequest};
