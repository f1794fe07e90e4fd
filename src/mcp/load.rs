//! `load_context`, which both modes offer.

use ctxdex::Result;
use ctxdex::serve::load::{self, LoadReport, LoadRequest};

use super::advice;
use super::filter::{ARCHIVED, filter};
use super::parameter::Parameter;
use super::reply::Window;
use super::tool::{Call, Reply, Tool};

pub const LOAD_CONTEXT: Tool = Tool {
    name: "load_context",
    about: "The sections of project documents and skills that best serve a task, within a token cap.",
    parameters: &[
        Parameter::text("task", "In prose"),
        Parameter::number("tokens", "Default 2000"),
        Parameter::text("for_path", "Source file you will change"),
        Parameter::text("skip", "IDs you have, comma-separated"),
        Parameter::text("kind", ""),
        ARCHIVED,
    ],
    run: load_context,
};

fn load_context(call: &Call) -> Result<Reply> {
    let arguments = call.arguments;
    let mut request = LoadRequest {
        for_path: arguments.text("for_path").map(String::from),
        skip: arguments.list("skip"),
        filter: filter(call)?,
        ..LoadRequest::new(arguments.text_or_empty("task"))
    };
    if let Some(tokens) = arguments.count("tokens")? {
        return Ok(text_of(&load::run(call.view, &LoadRequest { tokens, ..request })?).into());
    }
    // A smaller cap still gives the best sections whole, which cutting the text would not.
    let room = Window::of(call)?.room;
    loop {
        let loaded = load::run(call.view, &request)?;
        let text = text_of(&loaded);
        match text.chars().count() {
            chars if chars <= room => return Ok(text.into()),
            chars => request.tokens = loaded.tokens * room / chars,
        }
    }
}

/// The library's text. Advice stands only in the footer, after the last part.
fn text_of(loaded: &LoadReport) -> String {
    let text = loaded.to_string();
    let end = loaded.parts.last().and_then(|last| Some(text.rfind(&last.text)? + last.text.len()));
    let (parts, footer) = text.split_at(end.unwrap_or(0));
    [parts, &advice::for_tools(footer)].concat()
}
