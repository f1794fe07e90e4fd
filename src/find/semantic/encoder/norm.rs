//! Layer normalisation.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

pub struct LayerNorm {
    pub scale: Vec<f32>,
    pub bias: Option<Vec<f32>>,
    pub epsilon: f32,
}

impl LayerNorm {
    pub fn apply(&self, states: &mut [f32]) {
        let size = self.scale.len();
        for row in states.chunks_exact_mut(size) {
            let mean = Sum::new(row).dispatch() / size as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / size as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: self.bias.as_deref(),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
