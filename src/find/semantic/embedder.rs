//! Turns a text into a vector: tokenizer, encoder, pooling.

use std::fmt::Display;
use std::fs::{self, File};
use std::sync::{Arc, Mutex, PoisonError};

use memmap2::Mmap;
use serde::Deserialize;
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::bert::Bert;
use super::model::ModelFiles;
use super::vectors::Vector;
use crate::base::error::{Error, Result};
use crate::base::root;
use crate::index::scan::stamp::stamp;

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub struct Embedder {
    pub name: String,
    /// Equal for models with the same files, wherever they lie.
    pub fingerprint: u128,
    tokenizer: Tokenizer,
    bert: Bert,
    pooling: Pooling,
}

#[derive(Default, Deserialize)]
struct Pooling {
    /// Whether the first token stands for the text. Otherwise the mean of all of them does.
    #[serde(default)]
    pooling_mode_cls_token: bool,
}

impl Embedder {
    /// Loads a model, unless it is the one used last: a server loads it once.
    pub fn open(files: &ModelFiles) -> Result<Arc<Self>> {
        static LAST: Mutex<Option<(u64, Arc<Embedder>)>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);

        let paths = [&files.config, &files.tokenizer, &files.weights].into_iter().chain(&files.pooling);
        let stamps = paths.flat_map(fs::metadata).fold(0, |seed, metadata| stamp(&metadata, seed));
        if let Some((_, embedder)) = last().as_ref().filter(|(loaded, _)| *loaded == stamps) {
            return Ok(embedder.clone());
        }
        let embedder = Arc::new(Self::load(files).map_err(|cause| unusable(files.folder.display(), cause))?);
        *last() = Some((stamps, embedder.clone()));
        Ok(embedder)
    }

    fn load(files: &ModelFiles) -> Result<Self, Fault> {
        let (config, tokenizer) = (root::read_bounded(&files.config)?, root::read_bounded(&files.tokenizer)?);
        let pooling = files.pooling.as_deref().map(root::read_bounded).transpose()?;
        let settings =
            [&config, &tokenizer].into_iter().chain(&pooling).fold(0, |seed, bytes| seed ^ xxh3_64(bytes));
        // SAFETY: the map is only read as plain bytes, and ctxdex never changes a model in place.
        let weights = unsafe { Mmap::map(&File::open(&files.weights)?) }?;
        let load_weights = || {
            let fingerprint = xxh3_128_with_seed(&weights, settings);
            Result::<_, Fault>::Ok((fingerprint, Bert::load(serde_json::from_slice(&config)?, weights)?))
        };
        let (tokenizer, encoder) = rayon::join(|| tokenizers::from_bytes(&tokenizer), load_weights);
        let (fingerprint, bert) = encoder?;
        Ok(Self {
            name: files.folder.file_name().unwrap_or(files.folder.as_os_str()).display().to_string(),
            fingerprint,
            tokenizer: tokenizer?,
            bert,
            pooling: pooling.as_deref().map(serde_json::from_slice).transpose()?.unwrap_or_default(),
        })
    }

    pub fn dimensions(&self) -> usize {
        self.bert.shape.hidden_size
    }

    pub fn embed(&self, text: &str) -> Result<Vector> {
        let states =
            self.bert.encode(&self.tokens(text, true)?).map_err(|cause| unusable(&self.name, cause))?;
        let pooled = if self.pooling.pooling_mode_cls_token { 1 } else { usize::MAX };
        let mut sum = vec![0.0; self.dimensions()];
        for state in states.chunks_exact(self.dimensions()).take(pooled) {
            sum.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        Ok(Vector::along(&sum))
    }

    /// Whether `word` is in the model's language. It takes a real word in a few long pieces, and
    /// spells anything else out a letter or two at a time.
    pub fn knows(&self, word: &str) -> bool {
        const BYTES_IN_A_PIECE: usize = 4;
        let unknown = ["[UNK]", "<unk>"].map(|token| self.tokenizer.token_to_id(token));
        let is_fluent = |pieces: Vec<u32>| {
            pieces.len() * BYTES_IN_A_PIECE <= word.len() + 1
                && !pieces.iter().any(|piece| unknown.contains(&Some(*piece)))
        };
        word.chars().all(char::is_alphabetic) && self.tokens(word, false).is_ok_and(is_fluent)
    }

    fn tokens(&self, text: &str, framed: bool) -> Result<Vec<u32>> {
        let mut truncation = TruncationParams::default();
        truncation.max_length = truncation.max_length.min(self.bert.shape.max_position_embeddings);
        let mut options = EncodeOptions::default();
        options.add_special_tokens = framed;
        options.padding = Override::Off;
        options.truncation = Override::With(truncation);
        let encodings =
            self.tokenizer.encode(text, &options).wait().map_err(|cause| unusable(&self.name, cause))?;
        Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
    }
}

fn unusable(model: impl Display, cause: impl Display) -> Error {
    Error::invalid(format!("cannot use the model {model}: {cause}"))
}
