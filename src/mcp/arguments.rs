//! A tool's arguments as a struct, whose declaration also gives the tool's schema.

use ctxdex::{Error, Result};
use serde_json::{Map, Value, json};

use super::values::Argument;

/// The arguments of a call, as the client sent them.
pub type Given = Map<String, Value>;

/// A struct that [`arguments!`] has declared.
pub trait Arguments: Sized {
    const PARAMETERS: &[Parameter];

    fn read(given: &Given) -> Result<Self>;
}

/// Declares a tool's arguments, each as `name: Type` or `name: Type = "description"`.
///
/// Every session pays for a description, so there is none where the name says it all. Defaults
/// belong in it, since Codex drops them from a schema.
macro_rules! arguments {
    ($(#[$attribute:meta])* $tool:ident { $($name:ident: $type:ty $(= $about:literal)?,)* }) => {
        $(#[$attribute])*
        pub struct $tool {
            $($name: $type,)*
        }

        impl $crate::mcp::arguments::Arguments for $tool {
            const PARAMETERS: &[$crate::mcp::arguments::Parameter] = &[$(
                $crate::mcp::arguments::Parameter::of::<$type>(stringify!($name), concat!($($about)?)),
            )*];

            fn read(_given: &$crate::mcp::arguments::Given) -> ctxdex::Result<Self> {
                Ok(Self { $($name: $crate::mcp::arguments::read(_given, stringify!($name))?,)* })
            }
        }
    };
}

pub(super) use arguments;

/// One argument, as it is declared to the client.
pub struct Parameter {
    field: &'static str,
    about: &'static str,
    json_type: &'static str,
    pub is_required: bool,
}

impl Parameter {
    pub const fn of<T: Argument>(field: &'static str, about: &'static str) -> Self {
        Self {
            field,
            about,
            json_type: T::JSON_TYPE,
            is_required: T::IS_REQUIRED,
        }
    }

    pub fn name(&self) -> &'static str {
        name_of(self.field)
    }

    pub fn schema(&self) -> Value {
        match self.about {
            "" => json!({"type": self.json_type}),
            about => json!({"type": self.json_type, "description": about}),
        }
    }
}

/// Reads the argument for one field of a struct.
pub fn read<T: Argument>(given: &Given, field: &str) -> Result<T> {
    let name = name_of(field);
    let value = given.get(name).unwrap_or(&Value::Null);
    if T::IS_REQUIRED && value.is_null() {
        return Err(missing(name));
    }
    T::from_json(value).map_err(|expected| {
        Error::invalid(format!(
            "`{name}` must be {expected}, not {:.60}",
            value.to_string()
        ))
    })
}

pub fn missing(name: &str) -> Error {
    Error::invalid(format!("`{name}` is missing"))
}

/// An argument may be named like a keyword, as `r#where` is.
fn name_of(field: &str) -> &str {
    field.trim_start_matches("r#")
}
