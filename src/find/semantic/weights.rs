//! Reads tensors by name out of a `model.safetensors` file.

use std::ops::Range;

use safetensors::{Dtype, SafeTensors};

use super::unusable::Unusable;

/// The parsed table of contents of a weights file.
pub struct Weights<'a> {
    file: &'a [u8],
    tensors: SafeTensors<'a>,
}

impl<'a> Weights<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, Unusable> {
        let tensors = SafeTensors::deserialize(file)?;
        Ok(Self { file, tensors })
    }

    /// Where a tensor lies in the file, for tables too large to be worth copying.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<Range<usize>, Unusable> {
        let tensor = self
            .tensors
            .tensor(name)
            .or_else(|_| self.tensors.tensor(&format!("bert.{name}")))
            .map_err(|_| Unusable::MissingTensor(name.into()))?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(Unusable::WrongTensor {
                name: name.into(),
                found: format!("{} {:?}", tensor.dtype(), tensor.shape()),
                expected: format!("F32 {shape:?}"),
            });
        }
        let start = tensor.data().as_ptr().addr() - self.file.as_ptr().addr();
        Ok(start..start + tensor.data().len())
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Unusable> {
        Ok(floats(&self.file[self.locate(name, shape)?]).collect())
    }
}

/// Decodes little-endian floats, which the format does not promise to align.
pub fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}
