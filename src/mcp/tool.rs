//! What a tool is: a struct of arguments that knows how to answer.

use ctxdex::{Error, Result, View};
use serde_json::{Map, Value};

use super::arguments::{Arguments, Given, Parameter, missing};
use super::values::is_blank;

pub trait Tool: Arguments {
    const NAME: &str;
    const ABOUT: &str;
    /// Whether it may write a file of the project.
    const WRITES: bool = false;

    fn run(self, call: Call) -> Result<Reply>;
}

/// What a tool has to work with.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// It shows private documents only if the server was started so.
    pub view: View<'a>,
    /// How many characters the server's own remarks add to the reply.
    pub reserved: usize,
}

/// The answer, and remarks that go in a text block of their own.
pub struct Reply {
    pub text: String,
    pub remarks: Vec<String>,
}

/// A [`Tool`] without its type, so that tools can stand in one list.
pub struct Declaration {
    pub name: &'static str,
    pub about: &'static str,
    pub writes: bool,
    parameters: &'static [Parameter],
    pub run: fn(&Given, Call) -> Result<Reply>,
}

pub const fn declare<T: Tool>() -> Declaration {
    Declaration {
        name: T::NAME,
        about: T::ABOUT,
        writes: T::WRITES,
        parameters: T::PARAMETERS,
        run: |given, call| {
            let tool = T::read(given).map_err(|error| declare::<T>().with_usage(error))?;
            tool.run(call)
        },
    }
}

impl Declaration {
    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Map<String, Value> {
        let property = |parameter: &Parameter| (parameter.name().to_owned(), parameter.schema());
        let properties = self.parameters.iter().map(property).collect();
        let required: Vec<&str> = self.required().collect();

        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), Value::Object(properties));
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }

    /// What to say if `given` has an argument that the tool does not take.
    pub fn unknown_argument(&self, given: &Given) -> Option<String> {
        let takes = |name: &str| {
            self.parameters
                .iter()
                .any(|parameter| parameter.name() == name)
        };
        let (name, _) = given
            .iter()
            .find(|(name, value)| !takes(name) && !value.is_null())?;
        Some(format!(
            "`{name:.40}` is no argument of {}",
            self.signature()
        ))
    }

    /// Fails if a required argument is there, but says nothing.
    pub fn refuse_blanks(&self, given: &Given) -> Result<()> {
        match self
            .required()
            .find(|name| given.get(*name).is_some_and(is_blank))
        {
            Some(name) => Err(self.with_usage(missing(name))),
            None => Ok(()),
        }
    }

    fn required(&self) -> impl Iterator<Item = &'static str> {
        self.parameters
            .iter()
            .filter(|parameter| parameter.is_required)
            .map(Parameter::name)
    }

    fn with_usage(&self, error: Error) -> Error {
        error.with_hint(format!("call {}", self.signature()))
    }

    /// How to call it: `get_entity(id, level?)`.
    fn signature(&self) -> String {
        let marked = |parameter: &Parameter| {
            let mark = if parameter.is_required { "" } else { "?" };
            format!("{}{mark}", parameter.name())
        };
        let names: Vec<String> = self.parameters.iter().map(marked).collect();
        format!("{}({})", self.name, names.join(", "))
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            remarks: Vec::new(),
        }
    }
}
