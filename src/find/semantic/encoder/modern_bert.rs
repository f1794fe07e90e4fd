//! ModernBERT: rotary positions, a gated feed-forward step, and a normalisation before each step.
//! Most of its layers attend only to nearby tokens.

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
    hidden_activation: String,
    norm_eps: f32,
    global_attn_every_n_layers: usize,
    /// The width of the window in the other layers.
    local_attention: usize,
    global_rope_theta: f32,
    local_rope_theta: f32,
    attention_bias: bool,
    mlp_bias: bool,
    norm_bias: bool,
}

pub struct ModernBert {
    config: Config,
    words: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
    final_norm: LayerNorm,
}

struct Layer {
    /// The first layer has none, since its input has just been normalised.
    attention_norm: Option<LayerNorm>,
    query_key_value: Linear,
    attention_output: Linear,
    feed_forward_norm: LayerNorm,
    /// Gives the values, and then their gates.
    widen: Linear,
    narrow: Linear,
}

impl ModernBert {
    pub fn load(shape: &Shape, config: &[u8], weights: &Weights) -> Result<Self, Unusable> {
        let config: Config = serde_json::from_slice(config)?;
        require_gelu(&config.hidden_activation)?;
        if config.attention_bias || config.mlp_bias || config.norm_bias {
            return Err(Unusable::Feature("a bias in ModernBERT".into()));
        }
        if !shape
            .hidden_size
            .is_multiple_of(2 * shape.num_attention_heads)
        {
            return Err(Unusable::Sizes);
        }
        let words = [shape.vocab_size, shape.hidden_size];
        Ok(Self {
            words: weights.locate("embeddings.tok_embeddings.weight", &words)?,
            norm: load_norm(weights, "embeddings.norm", shape, &config)?,
            layers: (0..shape.num_hidden_layers)
                .into_par_iter()
                .map(|number| Layer::load(weights, number, shape, &config))
                .collect::<Result<_, _>>()?,
            final_norm: load_norm(weights, "final_norm", shape, &config)?,
            config,
        })
    }

    pub fn encode(&self, shape: &Shape, file: &[u8], tokens: &[u32]) -> Result<Vec<f32>, Unusable> {
        let mut states = Vec::with_capacity(tokens.len() * shape.hidden_size);
        for &token in tokens {
            states.extend(self.words.row(file, token as usize)?);
        }
        self.norm.apply(&mut states);
        let config = &self.config;
        let global = Rotation::new(config.global_rope_theta, tokens.len(), shape);
        let local = Rotation::new(config.local_rope_theta, tokens.len(), shape);
        for (number, layer) in self.layers.iter().enumerate() {
            if number.is_multiple_of(config.global_attn_every_n_layers) {
                layer.attend(&mut states, shape, &global, usize::MAX);
            } else {
                layer.attend(&mut states, shape, &local, config.local_attention / 2);
            }
            layer.feed_forward(&mut states, shape);
        }
        self.final_norm.apply(&mut states);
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
        let norm = |part| load_norm(weights, &format!("layers.{number}.{part}"), shape, config);
        let linear = |part, size: [usize; 2]| {
            let weight = weights.read(&format!("layers.{number}.{part}.weight"), &size)?;
            Ok::<_, Unusable>(Linear::new(&weight, vec![0.0; size[0]]))
        };
        Ok(Self {
            attention_norm: (number > 0).then(|| norm("attn_norm")).transpose()?,
            query_key_value: linear("attn.Wqkv", [3 * hidden, hidden])?,
            attention_output: linear("attn.Wo", [hidden, hidden])?,
            feed_forward_norm: norm("mlp_norm")?,
            widen: linear("mlp.Wi", [2 * wide, hidden])?,
            narrow: linear("mlp.Wo", [hidden, wide])?,
        })
    }

    fn attend(&self, states: &mut [f32], shape: &Shape, rotation: &Rotation, reach: usize) {
        let mut input = states.to_vec();
        if let Some(norm) = &self.attention_norm {
            norm.apply(&mut input);
        }
        let mut projected = self.query_key_value.apply(&input);
        for (position, token) in projected
            .chunks_exact_mut(3 * shape.hidden_size)
            .enumerate()
        {
            rotation.apply(position, &mut token[..2 * shape.hidden_size]);
        }
        self.attention_output
            .add_to(states, &attend(&projected, shape, reach));
    }

    fn feed_forward(&self, states: &mut [f32], shape: &Shape) {
        let mut input = states.to_vec();
        self.feed_forward_norm.apply(&mut input);
        let mut wide = self.widen.apply(&input);
        let mut gated = Vec::with_capacity(wide.len() / 2);
        for token in wide.chunks_exact_mut(2 * shape.intermediate_size) {
            let (values, gates) = token.split_at_mut(shape.intermediate_size);
            Gelu {}.map_mut(values);
            gated.extend(values.iter().zip(gates).map(|(value, gate)| *value * *gate));
        }
        self.narrow.add_to(states, &gated);
    }
}

/// Turns each head of a query or a key by angles that grow with the token's position.
struct Rotation {
    /// For each position, the sine and cosine for each pair of numbers in a head.
    turns: Vec<(f32, f32)>,
    pairs: usize,
}

impl Rotation {
    fn new(theta: f32, positions: usize, shape: &Shape) -> Self {
        let pairs = shape.hidden_size / shape.num_attention_heads / 2;
        let speeds: Vec<f32> = (0..pairs)
            .map(|pair| theta.powf(-(pair as f32) / pairs as f32))
            .collect();
        let turns_at = |position: usize| {
            speeds
                .iter()
                .map(move |speed| (position as f32 * speed).sin_cos())
        };
        Self {
            turns: (0..positions).flat_map(turns_at).collect(),
            pairs,
        }
    }

    fn apply(&self, position: usize, heads: &mut [f32]) {
        let turns = &self.turns[position * self.pairs..][..self.pairs];
        for head in heads.chunks_exact_mut(2 * self.pairs) {
            let (xs, ys) = head.split_at_mut(self.pairs);
            for ((x, y), (sin, cos)) in xs.iter_mut().zip(ys).zip(turns) {
                (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
            }
        }
    }
}

fn load_norm(
    weights: &Weights,
    name: &str,
    shape: &Shape,
    config: &Config,
) -> Result<LayerNorm, Unusable> {
    Ok(LayerNorm {
        scale: weights.read(&format!("{name}.weight"), &[shape.hidden_size])?,
        bias: None,
        epsilon: config.norm_eps,
    })
}

#[cfg(test)]
mod tests {
    use safetensors::Dtype;
    use safetensors::tensor::TensorView;

    use super::*;

    const CONFIG: &str = r#"{
        "model_type": "modernbert", "hidden_size": 8, "intermediate_size": 3, "vocab_size": 5,
        "num_attention_heads": 2, "num_hidden_layers": 2, "max_position_embeddings": 16,
        "hidden_activation": "gelu", "norm_eps": 1e-5, "global_attn_every_n_layers": 2,
        "local_attention": 2, "global_rope_theta": 100, "local_rope_theta": 10,
        "attention_bias": false, "mlp_bias": false, "norm_bias": false
    }"#;

    /// Irregular BF16 numbers that any other implementation can make too.
    fn weights_file() -> Vec<u8> {
        let mut shapes = vec![
            ("embeddings.tok_embeddings".to_owned(), vec![5, 8]),
            ("embeddings.norm".to_owned(), vec![8]),
            ("final_norm".to_owned(), vec![8]),
        ];
        for layer in 0..2 {
            let parts = [
                ("attn_norm", vec![8]),
                ("attn.Wqkv", vec![24, 8]),
                ("attn.Wo", vec![8, 8]),
                ("mlp_norm", vec![8]),
                ("mlp.Wi", vec![6, 8]),
                ("mlp.Wo", vec![8, 3]),
            ];
            shapes.extend(parts.map(|(part, shape)| (format!("layers.{layer}.{part}"), shape)));
        }
        let with_bytes = |(name, shape): (String, Vec<usize>)| {
            let name = name + ".weight";
            let number = |index: usize| ((index + name.len()).pow(2) as f64 * 0.37).sin() as f32;
            let upper_half = |index| ((number(index).to_bits() >> 16) as u16).to_le_bytes();
            let bytes: Vec<u8> = (0..shape.iter().product()).flat_map(upper_half).collect();
            (name, shape, bytes)
        };
        let tensors: Vec<_> = shapes.into_iter().map(with_bytes).collect();
        let views = tensors.iter().map(|(name, shape, bytes)| {
            (
                name,
                TensorView::new(Dtype::BF16, shape.clone(), bytes).unwrap(),
            )
        });
        safetensors::serialize(views, None).unwrap()
    }

    #[test]
    fn a_small_model_gives_what_a_numpy_implementation_does() {
        let (file, shape) = (weights_file(), serde_json::from_str(CONFIG).unwrap());
        let weights = Weights::parse(&file).unwrap();
        let model = ModernBert::load(&shape, CONFIG.as_bytes(), &weights).unwrap();
        let states = model.encode(&shape, &file, &[1, 4, 2, 0, 3]).unwrap();

        let expected = [
            0.1340, -0.0207, 1.0886, 0.5484, 0.1139, 0.0023, -0.7808, -0.5911,
        ];
        let third_token = &states[16..24];
        let is_close = |(found, expected): (&f32, f32)| (found - expected).abs() < 0.001;
        assert!(
            third_token.iter().zip(expected).all(is_close),
            "{third_token:?}"
        );
    }
}
