//! One argument of a tool, as declared.

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    /// Empty where the name says it all. Defaults go here, since Codex drops them from a schema.
    pub about: &'static str,
    pub is_required: bool,
}

/// The types that every client accepts: no unions, no null, no nesting.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Number,
    Switch,
}

impl Parameter {
    pub const fn text(name: &'static str, about: &'static str) -> Self {
        Self { name, shape: Shape::Text, about, is_required: false }
    }

    pub const fn number(name: &'static str, about: &'static str) -> Self {
        Self { shape: Shape::Number, ..Self::text(name, about) }
    }

    pub const fn switch(name: &'static str, about: &'static str) -> Self {
        Self { shape: Shape::Switch, ..Self::text(name, about) }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn schema(&self) -> Value {
        let shape = match self.shape {
            Shape::Text => "string",
            Shape::Number => "integer",
            Shape::Switch => "boolean",
        };
        match self.about {
            "" => json!({"type": shape}),
            about => json!({"type": shape, "description": about}),
        }
    }
}
