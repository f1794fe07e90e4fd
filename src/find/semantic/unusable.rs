//! Why a model's files cannot be used.

use std::fmt;

use crate::base::error::Error;

#[derive(Debug)]
pub enum Unusable {
    /// A file cannot be read or parsed.
    File(Box<dyn std::error::Error + Send + Sync>),
    /// It is of a type that ctxdex does not run.
    Architecture(String),
    /// It is of such a type, but uses this.
    Feature(String),
    Sizes,
    MissingTensor(String),
    WrongTensor {
        name: String,
        found: String,
        expected: String,
    },
    Vocabulary,
    Pooling(String),
}

impl Unusable {
    /// The error for a call that needed the model `name`.
    pub fn of_model(self, name: impl fmt::Display) -> Error {
        let error = Error::invalid(format!("cannot use the model {name}: {self}"));
        match self {
            Self::File(cause) => error.with_cause(cause),
            _ => error,
        }
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Unusable {
    fn from(cause: E) -> Self {
        Self::File(Box::new(cause))
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(cause) => cause.fmt(f),
            Self::Architecture(kind) => write!(f, "it is a {kind} model, not bert or modernbert"),
            Self::Feature(feature) => write!(f, "{feature} is not supported"),
            Self::Sizes => f.write_str("its sizes do not fit together"),
            Self::MissingTensor(name) => write!(f, "it has no tensor {name}"),
            Self::WrongTensor {
                name,
                found,
                expected,
            } => {
                write!(f, "tensor {name} is {found}, not {expected}")
            }
            Self::Vocabulary => f.write_str("its tokenizer does not match its weights"),
            Self::Pooling(mode) => write!(f, "its pooling, {mode}, is not supported"),
        }
    }
}
