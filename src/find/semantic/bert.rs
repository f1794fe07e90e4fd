//! The BERT encoder: token IDs in, one vector a token out. The arithmetic is RTen's.
//!
//! A text is encoded alone, never padded into a batch, so its vector depends on nothing else.

use std::ops::Range;

use memmap2::Mmap;
use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use super::unusable::Unusable;
use super::weights::{Weights, floats};

/// The part of a model's `config.json` that gives its shape.
#[derive(Deserialize)]
pub struct Shape {
    model_type: String,
    hidden_act: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    pub shape: Shape,
    /// The embedding tables stay in the file: they are half of it, and a text needs few rows.
    file: Mmap,
    words: Range<usize>,
    positions: Range<usize>,
    token_types: Range<usize>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(shape: Shape, file: Mmap) -> Result<Self, Unusable> {
        shape.check()?;
        let weights = Weights::parse(&file)?;
        let table = |name: &str, rows| {
            weights.locate(
                &format!("embeddings.{name}_embeddings.weight"),
                &[rows, shape.hidden_size],
            )
        };
        Ok(Self {
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            token_types: table("token_type", shape.type_vocab_size)?,
            norm: LayerNorm::load(&weights, "embeddings", &shape)?,
            layers: (0..shape.num_hidden_layers)
                .into_par_iter()
                .map(|number| Layer::load(&weights, number, &shape))
                .collect::<Result<_, _>>()?,
            shape,
            file,
        })
    }

    /// One row of `hidden_size` numbers for each token.
    pub fn encode(&self, tokens: &[u32]) -> Result<Vec<f32>, Unusable> {
        let mut states = Vec::with_capacity(tokens.len() * self.shape.hidden_size);
        for (position, &token) in tokens.iter().enumerate() {
            let rows = self
                .row(&self.words, token as usize)?
                .zip(self.row(&self.positions, position)?)
                .zip(self.row(&self.token_types, 0)?);
            states.extend(rows.map(|((word, place), token_type)| word + place + token_type));
        }
        self.norm.apply(&mut states);
        for layer in &self.layers {
            layer.apply(&mut states, &self.shape);
        }
        Ok(states)
    }

    fn row(&self, table: &Range<usize>, row: usize) -> Result<impl Iterator<Item = f32>, Unusable> {
        let mut rows =
            self.file[table.clone()].chunks_exact(self.shape.hidden_size * size_of::<f32>());
        rows.nth(row).map(floats).ok_or(Unusable::Vocabulary)
    }
}

impl Shape {
    fn check(&self) -> Result<(), Unusable> {
        if self.model_type != "bert" || self.hidden_act != "gelu" {
            return Err(Unusable::Architecture {
                kind: self.model_type.clone(),
                activation: self.hidden_act.clone(),
            });
        }
        if self.hidden_size == 0
            || self.intermediate_size == 0
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
        {
            return Err(Unusable::Sizes);
        }
        Ok(())
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, number: usize, shape: &Shape) -> Result<Self, Unusable> {
        let (hidden, wide) = (shape.hidden_size, shape.intermediate_size);
        let named = |part: &str| format!("encoder.layer.{number}.{part}");
        let linear = |part, size| Linear::load(weights, &named(part), size);
        Ok(Self {
            query: linear("attention.self.query", [hidden, hidden])?,
            key: linear("attention.self.key", [hidden, hidden])?,
            value: linear("attention.self.value", [hidden, hidden])?,
            attention_output: linear("attention.output.dense", [hidden, hidden])?,
            attention_norm: LayerNorm::load(weights, &named("attention.output"), shape)?,
            widen: linear("intermediate.dense", [wide, hidden])?,
            narrow: linear("output.dense", [hidden, wide])?,
            output_norm: LayerNorm::load(weights, &named("output"), shape)?,
        })
    }

    fn apply(&self, states: &mut [f32], shape: &Shape) {
        let attended = self.attend(states, shape);
        self.attention_output.add_to(states, &attended);
        self.attention_norm.apply(states);

        let mut wide = self.widen.apply(states);
        Gelu {}.map_mut(&mut wide);
        self.narrow.add_to(states, &wide);
        self.output_norm.apply(states);
    }

    fn attend(&self, states: &[f32], shape: &Shape) -> Vec<f32> {
        let hidden = shape.hidden_size;
        let tokens = states.len() / hidden;
        let head_size = hidden / shape.num_attention_heads;
        let projected = [&self.query, &self.key, &self.value].map(|linear| linear.apply(states));

        let mut attended = vec![0.0; states.len()];
        let mut attention = vec![0.0; tokens * tokens];
        let mut mixed = vec![0.0; tokens * head_size];
        for start in (0..hidden).step_by(head_size) {
            let head = start..start + head_size;
            let [query, key, value] = projected.each_ref().map(|all| {
                Matrix::from_data([tokens, hidden], all.as_slice()).slice((.., head.clone()))
            });
            let scaled = GemmOptions {
                alpha: (head_size as f32).sqrt().recip(),
                ..GemmOptions::default()
            };
            multiply(
                &mut attention,
                query,
                GemmInputB::Unpacked(key.transposed()),
                scaled,
            );
            for row in attention.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let attention = Matrix::from_data([tokens, tokens], attention.as_slice());
            multiply(
                &mut mixed,
                attention,
                GemmInputB::Unpacked(value),
                GemmOptions::default(),
            );
            for (row, part) in attended
                .chunks_exact_mut(hidden)
                .zip(mixed.chunks_exact(head_size))
            {
                row[head.clone()].copy_from_slice(part);
            }
        }
        attended
    }
}

struct Linear {
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    fn load(weights: &Weights, name: &str, size: [usize; 2]) -> Result<Self, Unusable> {
        let [outputs, inputs] = size;
        let weight = weights.read(&format!("{name}.weight"), &size)?;
        Ok(Self {
            weight: GemmExecutor::<f32>::new()
                .prepack_b(Matrix::from_data(size, weight.as_slice()).transposed()),
            bias: weights.read(&format!("{name}.bias"), &[outputs])?,
            inputs,
        })
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; input.len() / self.inputs * self.bias.len()];
        self.add_to(&mut output, input);
        output
    }

    /// Adding in place is the residual connection.
    fn add_to(&self, output: &mut [f32], input: &[f32]) {
        let input = Matrix::from_data([input.len() / self.inputs, self.inputs], input);
        let options = GemmOptions {
            beta: 1.0,
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        multiply(output, input, GemmInputB::Packed(&self.weight), options);
    }
}

fn multiply(
    output: &mut [f32],
    left: Matrix,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
) {
    GemmExecutor::new()
        .gemm(output, GemmInputA::Unpacked(left), right, options)
        .expect("every tensor's shape was checked when it was read");
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, owner: &str, shape: &Shape) -> Result<Self, Unusable> {
        let read = |part| weights.read(&format!("{owner}.LayerNorm.{part}"), &[shape.hidden_size]);
        Ok(Self {
            scale: read("weight")?,
            bias: read("bias")?,
            epsilon: shape.layer_norm_eps,
        })
    }

    fn apply(&self, states: &mut [f32]) {
        let size = self.scale.len();
        for row in states.chunks_exact_mut(size) {
            let mean = Sum::new(row).dispatch() / size as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / size as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
