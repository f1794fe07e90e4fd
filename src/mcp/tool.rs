//! What a tool is. One declaration gives its schema and checks its arguments.

use ctxdex::{Result, View};
use serde_json::{Map, Value};

use super::arguments::Arguments;
use super::parameter::Parameter;

/// The parameter that names a file to write.
pub const OUTPUT: &str = "output";

/// A tool. It writes no file of the project but the one that [`OUTPUT`] names.
pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub run: fn(&Call) -> Result<Reply>,
}

/// What a tool has to work with.
pub struct Call<'a> {
    /// With private documents if the server was started so, and the archive if the call asks.
    pub view: View<'a>,
    pub arguments: &'a Arguments,

    /// How many characters the server's own remarks add to the reply.
    pub reserved: usize,
}

/// The answer, and remarks that go in a text block of their own.
pub struct Reply {
    pub text: String,
    pub remarks: Vec<String>,
}

impl Tool {
    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Map<String, Value> {
        let properties = self.parameters.iter().map(|it| (it.name.to_owned(), it.schema())).collect();
        let required: Vec<&str> =
            self.parameters.iter().filter(|it| it.is_required).map(|it| it.name).collect();
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), Value::Object(properties));
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }

    pub fn is_read_only(&self) -> bool {
        !self.takes(OUTPUT)
    }

    fn takes(&self, name: &str) -> bool {
        self.parameters.iter().any(|it| it.name == name)
    }

    /// How to call it: `get_entity(id, level?)`.
    pub fn signature(&self) -> String {
        let name = |it: &Parameter| format!("{}{}", it.name, if it.is_required { "" } else { "?" });
        format!("{}({})", self.name, self.parameters.iter().map(name).collect::<Vec<_>>().join(", "))
    }

    /// What to say if `given` has an argument that it does not take.
    pub fn unknown_argument(&self, given: &Map<String, Value>) -> Option<String> {
        let (name, _) = given.iter().find(|(name, value)| !self.takes(name) && !value.is_null())?;
        Some(format!("`{name:.40}` is no argument of {}", self.signature()))
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, remarks: Vec::new() }
    }
}
