//! What a tool is. One declaration gives its schema and checks its arguments.

use ctxdex::{Error, Result, Snapshot};
use serde_json::{Map, Value, json};

use super::arguments::Arguments;
use super::live::LiveProject;
use super::reply;

/// The parameter that names a file to write.
pub const OUTPUT: &str = "output";

/// The tools of one mode of the server.
pub struct Toolset {
    pub name: &'static str,
    pub instructions: &'static str,
    pub tools: &'static [Tool],
    /// Whether an unknown argument is an error, and so is a blank one that is required. processkit
    /// accepts both.
    pub is_strict: bool,
}

/// A tool. It writes no file of the project but the one that [`OUTPUT`] names.
pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub run: fn(&Call) -> Result<Reply>,
}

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

/// What a tool has to work with.
pub struct Call<'a> {
    pub snapshot: &'a Snapshot,
    pub arguments: &'a Arguments,
    /// Whether the server was started with `--private`.
    pub private: bool,
    /// How many characters the server's own remarks add to the reply.
    pub reserved: usize,
}

/// The answer, and remarks that go in a text block of their own.
pub struct Reply {
    pub text: String,
    pub remarks: Vec<String>,
}

impl Toolset {
    pub fn tool(&self, name: &str) -> Result<&'static Tool, String> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.tools.iter().map(|tool| tool.name).collect();
            format!("no such tool; choose from {}", names.join(", "))
        })
    }

    /// Runs `tool` on a fresh snapshot, and gives the text blocks of its reply.
    pub fn call(
        &self,
        tool: &Tool,
        given: Map<String, Value>,
        project: &LiveProject,
        private: bool,
    ) -> Result<Vec<String>> {
        let mut remarks = Vec::new();
        if let Some(complaint) = tool.unknown_argument(&given) {
            if self.is_strict {
                return Err(Error::invalid(complaint));
            }
            remarks.push(format!("Ignored: {complaint}."));
        }
        let arguments = Arguments::read(tool, &given, self.is_strict)?;
        let (snapshot, warnings) = project.snapshot()?;
        remarks.extend(reply::of_warnings(&warnings));
        let reserved = remarks.iter().map(|remark| remark.len() + 1).sum();
        let answer = (tool.run)(&Call { snapshot: &snapshot, arguments: &arguments, private, reserved });
        // A file that could not be read may be the very one that was not found.
        let mut reply = answer.map_err(|error| reply::with_remarks(error, &remarks))?;
        reply.remarks.extend(remarks);
        let remarks = (!reply.remarks.is_empty()).then(|| reply.remarks.join("\n"));
        Ok([reply.text].into_iter().chain(remarks).collect())
    }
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

    fn unknown_argument(&self, given: &Map<String, Value>) -> Option<String> {
        let (name, _) = given.iter().find(|(name, value)| !self.takes(name) && !value.is_null())?;
        Some(format!("`{name:.40}` is no argument of {}", self.signature()))
    }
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

    fn schema(&self) -> Value {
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

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, remarks: Vec::new() }
    }
}
