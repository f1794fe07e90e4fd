//! Self-attention with several heads.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::Shape;

/// `projected` holds each token's query, key and value side by side. A token attends to those that
/// are at most `reach` places away.
pub fn attend(projected: &[f32], shape: &Shape, reach: usize) -> Vec<f32> {
    let hidden = shape.hidden_size;
    let tokens = projected.len() / (3 * hidden);
    let head_size = hidden / shape.num_attention_heads;
    let projected = Matrix::from_data([tokens, 3 * hidden], projected);

    let mut attended = vec![0.0; tokens * hidden];
    let mut attention = vec![0.0; tokens * tokens];
    let mut mixed = vec![0.0; tokens * head_size];
    for start in (0..hidden).step_by(head_size) {
        let [query, key, value] = [start, hidden + start, 2 * hidden + start]
            .map(|first| projected.slice((.., first..first + head_size)));
        let scale = (head_size as f32).sqrt().recip();
        multiply(&mut attention, query, key.transposed(), scale);
        for (token, row) in attention.chunks_exact_mut(tokens).enumerate() {
            let first = token.saturating_sub(reach);
            let end = tokens.min(token.saturating_add(reach).saturating_add(1));
            row[..first].fill(0.0);
            row[end..].fill(0.0);
            Softmax::new_mut(&mut row[first..end]).dispatch();
        }
        let attention = Matrix::from_data([tokens, tokens], attention.as_slice());
        multiply(&mut mixed, attention, value, 1.0);
        let rows = attended.chunks_exact_mut(hidden);
        for (row, part) in rows.zip(mixed.chunks_exact(head_size)) {
            row[start..start + head_size].copy_from_slice(part);
        }
    }
    attended
}

fn multiply(output: &mut [f32], left: Matrix, right: Matrix, alpha: f32) {
    let options = GemmOptions {
        alpha,
        ..GemmOptions::default()
    };
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    GemmExecutor::<f32>::new()
        .gemm(output, left, right, options)
        .expect("the sizes were worked out together");
}
