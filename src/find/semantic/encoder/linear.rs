//! A linear layer, in which nearly all of an encoder's time goes.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

pub struct Linear {
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    /// `weight` has a row for each number in `bias`.
    pub fn new(weight: &[f32], bias: Vec<f32>) -> Self {
        let inputs = weight.len() / bias.len();
        let weight = Matrix::from_data([bias.len(), inputs], weight);
        Self {
            weight: GemmExecutor::<f32>::new().prepack_b(weight.transposed()),
            bias,
            inputs,
        }
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; input.len() / self.inputs * self.bias.len()];
        self.add_to(&mut output, input);
        output
    }

    /// Adding in place is the residual connection.
    pub fn add_to(&self, output: &mut [f32], input: &[f32]) {
        let input = Matrix::from_data([input.len() / self.inputs, self.inputs], input);
        let options = GemmOptions {
            beta: 1.0,
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        let (left, right) = (
            GemmInputA::Unpacked(input),
            GemmInputB::Packed(&self.weight),
        );
        GemmExecutor::<f32>::new()
            .gemm(output, left, right, options)
            .expect("every tensor's shape was checked when it was read");
    }
}
