//! BERT: learned positions, and a normalisation after each step.

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use serde::Deserialize;

use super::attention::attend;
use super::linear::Linear;
use super::norm::LayerNorm;
use super::weights::{Tensor, Weights};
use super::{Shape, require_gelu};
use crate::find::semantic::unusable::Unusable;

#[derive(Deserialize)]
struct Config {
    hidden_act: String,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    words: Tensor,
    positions: Tensor,
    token_types: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    pub fn load(shape: &Shape, config: &[u8], weights: &Weights) -> Result<Self, Unusable> {
        let config: Config = serde_json::from_slice(config)?;
        require_gelu(&config.hidden_act)?;
        let table = |name: &str, rows| {
            let name = format!("embeddings.{name}_embeddings.weight");
            weights.locate(&name, &[rows, shape.hidden_size])
        };
        Ok(Self {
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            token_types: table("token_type", config.type_vocab_size)?,
            norm: load_norm(weights, "embeddings", shape, &config)?,
            layers: (0..shape.num_hidden_layers)
                .into_par_iter()
                .map(|number| Layer::load(weights, number, shape, &config))
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn encode(&self, shape: &Shape, file: &[u8], tokens: &[u32]) -> Result<Vec<f32>, Unusable> {
        let token_type = self.token_types.row(file, 0)?;
        let mut states = Vec::with_capacity(tokens.len() * shape.hidden_size);
        for (position, &token) in tokens.iter().enumerate() {
            let word = self.words.row(file, token as usize)?;
            let rows = word
                .iter()
                .zip(self.positions.row(file, position)?)
                .zip(&token_type);
            states.extend(rows.map(|((word, place), token_type)| word + place + token_type));
        }
        self.norm.apply(&mut states);
        for layer in &self.layers {
            layer.apply(&mut states, shape);
        }
        Ok(states)
    }
}

impl Layer {
    fn load(
        weights: &Weights,
        number: usize,
        shape: &Shape,
        config: &Config,
    ) -> Result<Self, Unusable> {
        let (hidden, wide) = (shape.hidden_size, shape.intermediate_size);
        let named = |part: &str| format!("encoder.layer.{number}.{part}");
        // Several layers with one input make a single wider one.
        let linear = |parts: &[&str], [outputs, inputs]: [usize; 2]| {
            let (mut weight, mut bias) = (Vec::new(), Vec::new());
            for name in parts.iter().map(|part| named(part)) {
                weight.extend(weights.read(&format!("{name}.weight"), &[outputs, inputs])?);
                bias.extend(weights.read(&format!("{name}.bias"), &[outputs])?);
            }
            Ok::<_, Unusable>(Linear::new(&weight, bias))
        };
        let projections = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
        ];
        Ok(Self {
            query_key_value: linear(&projections, [hidden, hidden])?,
            attention_output: linear(&["attention.output.dense"], [hidden, hidden])?,
            attention_norm: load_norm(weights, &named("attention.output"), shape, config)?,
            widen: linear(&["intermediate.dense"], [wide, hidden])?,
            narrow: linear(&["output.dense"], [hidden, wide])?,
            output_norm: load_norm(weights, &named("output"), shape, config)?,
        })
    }

    fn apply(&self, states: &mut [f32], shape: &Shape) {
        let attended = attend(&self.query_key_value.apply(states), shape, usize::MAX);
        self.attention_output.add_to(states, &attended);
        self.attention_norm.apply(states);

        let mut wide = self.widen.apply(states);
        Gelu {}.map_mut(&mut wide);
        self.narrow.add_to(states, &wide);
        self.output_norm.apply(states);
    }
}

fn load_norm(
    weights: &Weights,
    owner: &str,
    shape: &Shape,
    config: &Config,
) -> Result<LayerNorm, Unusable> {
    let read = |part| weights.read(&format!("{owner}.LayerNorm.{part}"), &[shape.hidden_size]);
    Ok(LayerNorm {
        scale: read("weight")?,
        bias: Some(read("bias")?),
        epsilon: config.layer_norm_eps,
    })
}
