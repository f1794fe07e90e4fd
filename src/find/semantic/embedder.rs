//! Turns a text into a vector: tokenizer, encoder, pooling.

use std::fs::{self, File};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use memmap2::Mmap;

use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::encoder::Encoder;
use super::model::ModelFiles;
use super::pooling::Pooling;
use super::unusable::Unusable;
use super::vectors::Vector;
use crate::base::error::Result;
use crate::base::root;
use crate::index::scan::stamp::stamp;

pub struct Embedder {
    pub name: String,
    /// Equal for models with the same files, wherever they lie.
    pub fingerprint: u128,
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooling: Pooling,
    unrelated_similarity: OnceLock<f32>,
}

impl Embedder {
    /// Loads a model, unless it is the one used last: a server loads it once.
    pub fn open(files: &ModelFiles) -> Result<Arc<Self>> {
        static LAST: Mutex<Option<(u64, Arc<Embedder>)>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);

        let paths = [&files.config, &files.tokenizer, &files.weights]
            .into_iter()
            .chain(&files.pooling);
        let stamps = paths
            .flat_map(fs::metadata)
            .fold(0, |seed, metadata| stamp(&metadata, seed));
        if let Some((_, embedder)) = last().as_ref().filter(|(loaded, _)| *loaded == stamps) {
            return Ok(embedder.clone());
        }
        let embedder =
            Arc::new(Self::load(files).map_err(|cause| cause.of_model(files.folder.display()))?);
        *last() = Some((stamps, embedder.clone()));
        Ok(embedder)
    }

    fn load(files: &ModelFiles) -> Result<Self, Unusable> {
        let (config, tokenizer) = (
            root::read_bounded(&files.config)?,
            root::read_bounded(&files.tokenizer)?,
        );
        let pooling = files
            .pooling
            .as_deref()
            .map(root::read_bounded)
            .transpose()?;
        let settings = [&config, &tokenizer]
            .into_iter()
            .chain(&pooling)
            .fold(0, |seed, bytes| seed ^ xxh3_64(bytes));
        // SAFETY: the map is only read as plain bytes, and ctxdex never changes a model in place. If
        // another program truncates the file, the process can die of SIGBUS.
        let weights = unsafe { Mmap::map(&File::open(&files.weights)?) }?;
        let load_weights = || {
            let fingerprint = xxh3_128_with_seed(&weights, settings);
            Result::<_, Unusable>::Ok((fingerprint, Encoder::load(&config, weights)?))
        };
        let (tokenizer, encoder) = rayon::join(|| tokenizers::from_bytes(&tokenizer), load_weights);
        let (fingerprint, encoder) = encoder?;
        Ok(Self {
            name: files
                .folder
                .file_name()
                .unwrap_or(files.folder.as_os_str())
                .display()
                .to_string(),
            fingerprint,
            tokenizer: tokenizer.map_err(Unusable::File)?,
            encoder,
            unrelated_similarity: OnceLock::new(),
            pooling: pooling
                .as_deref()
                .map(Pooling::parse)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    pub fn dimensions(&self) -> usize {
        self.encoder.shape.hidden_size
    }

    pub fn embed(&self, text: &str) -> Result<Vector> {
        let states = self
            .encoder
            .encode(&self.tokens(text, true)?)
            .map_err(|cause| cause.of_model(&self.name))?;
        Ok(Vector::along(
            &self.pooling.apply(&states, self.dimensions()),
        ))
    }

    /// How near the model puts texts that have nothing in common. Some put them at 0, others at 0.7.
    pub fn unrelated_similarity(&self) -> Result<f32> {
        const UNRELATED: [&str; 2] = [
            "which trains stop at the harbour",
            "Whisk the eggs until they are stiff, then fold in the sugar.",
        ];
        if let Some(similarity) = self.unrelated_similarity.get() {
            return Ok(*similarity);
        }
        let (one, other) = rayon::join(|| self.embed(UNRELATED[0]), || self.embed(UNRELATED[1]));
        // The upper bound leaves a scale even where a model tells no texts apart.
        let similarity = one?.similarity(other?.borrowed()).clamp(0.0, 0.9);
        Ok(*self.unrelated_similarity.get_or_init(|| similarity))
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
        truncation.max_length = truncation
            .max_length
            .min(self.encoder.shape.max_position_embeddings);
        let mut options = EncodeOptions::default();
        options.add_special_tokens = framed;
        options.padding = Override::Off;
        options.truncation = Override::With(truncation);
        let encodings = self
            .tokenizer
            .encode(text, &options)
            .wait()
            .map_err(|cause| Unusable::File(cause).of_model(&self.name))?;
        Ok(encodings
            .iter()
            .flat_map(|encoding| encoding.ids())
            .copied()
            .collect())
    }
}
