//! The encoders: token IDs in, one vector a token out. The arithmetic is RTen's.
//!
//! A text is encoded alone, never padded into a batch, so its vector depends on nothing else.

mod attention;
mod bert;
mod linear;
mod modern_bert;
mod norm;
mod weights;

use memmap2::Mmap;
use serde::Deserialize;

use self::bert::Bert;
use self::modern_bert::ModernBert;
use self::weights::Weights;
use super::unusable::Unusable;

/// The part of a model's `config.json` that every architecture has.
#[derive(Deserialize)]
pub struct Shape {
    model_type: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    vocab_size: usize,
}

pub struct Encoder {
    pub shape: Shape,
    /// The embedding tables stay in the file: they are half of it, and a text needs few rows.
    file: Mmap,
    architecture: Architecture,
}

enum Architecture {
    Bert(Bert),
    ModernBert(ModernBert),
}

impl Encoder {
    /// Reads a model from its `config.json` and its `model.safetensors`.
    pub fn load(config: &[u8], file: Mmap) -> Result<Self, Unusable> {
        let shape: Shape = serde_json::from_slice(config)?;
        if shape.hidden_size == 0
            || shape.intermediate_size == 0
            || !shape.hidden_size.is_multiple_of(shape.num_attention_heads)
        {
            return Err(Unusable::Sizes);
        }
        let weights = Weights::parse(&file)?;
        let architecture = match shape.model_type.as_str() {
            "bert" => Architecture::Bert(Bert::load(&shape, config, &weights)?),
            "modernbert" => Architecture::ModernBert(ModernBert::load(&shape, config, &weights)?),
            other => return Err(Unusable::Architecture(other.into())),
        };
        Ok(Self {
            shape,
            file,
            architecture,
        })
    }

    /// One row of `hidden_size` numbers for each token.
    pub fn encode(&self, tokens: &[u32]) -> Result<Vec<f32>, Unusable> {
        match &self.architecture {
            Architecture::Bert(model) => model.encode(&self.shape, &self.file, tokens),
            Architecture::ModernBert(model) => model.encode(&self.shape, &self.file, tokens),
        }
    }
}

fn require_gelu(activation: &str) -> Result<(), Unusable> {
    if activation == "gelu" {
        Ok(())
    } else {
        Err(Unusable::Feature(format!("the activation {activation}")))
    }
}
