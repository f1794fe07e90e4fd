//! Reads tensors by name out of a `model.safetensors` file.

use std::ops::Range;

use safetensors::{Dtype, SafeTensors};

use crate::find::semantic::unusable::Unusable;

/// The parsed table of contents of a weights file.
pub struct Weights<'a> {
    file: &'a [u8],
    tensors: SafeTensors<'a>,
}

/// Where a tensor lies in the file.
pub struct Tensor {
    bytes: Range<usize>,
    dtype: Dtype,
    row_bytes: usize,
}

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, Unusable> {
        let tensors = SafeTensors::deserialize(file)?;
        Ok(Self { file, tensors })
    }

    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<Tensor, Unusable> {
        // A model that was saved with a task's head has its own tensors under a prefix.
        let tensor = ["", "bert.", "model."]
            .into_iter()
            .find_map(|prefix| self.tensors.tensor(&[prefix, name].concat()).ok())
            .ok_or_else(|| Unusable::MissingTensor(name.into()))?;
        let dtype = tensor.dtype();
        if !matches!(dtype, Dtype::F32 | Dtype::BF16) || tensor.shape() != shape {
            return Err(Unusable::WrongTensor {
                name: name.into(),
                found: format!("{dtype} {:?}", tensor.shape()),
                expected: format!("F32 or BF16 {shape:?}"),
            });
        }
        let start = tensor.data().as_ptr().addr() - self.file.as_ptr().addr();
        Ok(Tensor {
            bytes: start..start + tensor.data().len(),
            row_bytes: shape[shape.len() - 1] * dtype.bitsize() / 8,
            dtype,
        })
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Unusable> {
        let tensor = self.locate(name, shape)?;
        Ok(tensor.floats(&self.file[tensor.bytes.clone()]))
    }
}

impl Tensor {
    pub fn row(&self, file: &[u8], row: usize) -> Result<Vec<f32>, Unusable> {
        let mut rows = file[self.bytes.clone()].chunks_exact(self.row_bytes);
        Ok(self.floats(rows.nth(row).ok_or(Unusable::Vocabulary)?))
    }

    /// The format does not promise to align its numbers. A BF16 is the upper half of an F32.
    fn floats(&self, bytes: &[u8]) -> Vec<f32> {
        if self.dtype == Dtype::BF16 {
            let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
            bytes.as_chunks().0.iter().map(widen).collect()
        } else {
            let numbers = bytes.as_chunks().0.iter().copied();
            numbers.map(f32::from_le_bytes).collect()
        }
    }
}
