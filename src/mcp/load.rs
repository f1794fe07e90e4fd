//! `load_context`, which both modes offer.

use ctxdex::Result;
use ctxdex::find::filter::Filter;
use ctxdex::serve::load::{self, LoadReport, LoadRequest};

use super::advice;
use super::arguments::arguments;
use super::reply::Window;
use super::tool::{Call, Reply, Tool};
use super::values::List;

arguments! {
    LoadContext {
        task: Option<String> = "In prose",
        tokens: Option<usize> = "Default 2000",
        for_path: Option<String> = "Source file you will change",
        skip: List = "IDs you have, comma-separated",
        kind: List,
        archived: bool,
    }
}

impl Tool for LoadContext {
    const NAME: &str = "load_context";
    const ABOUT: &str =
        "The sections of project documents and skills that best serve a task, within a token cap.";

    fn run(self, call: Call) -> Result<Reply> {
        let view = call.view.with_archived(self.archived);
        let mut request = LoadRequest {
            for_path: self.for_path,
            skip: self.skip.0,
            filter: Filter { kinds: self.kind.0, ..Filter::default() },
            ..LoadRequest::new(self.task.unwrap_or_default())
        };
        if let Some(tokens) = self.tokens {
            return Ok(text_of(&load::run(view, &LoadRequest { tokens, ..request })?).into());
        }
        // A smaller cap still gives the best sections whole, which cutting the text would not.
        let room = Window::new(call, None, None).room;
        loop {
            let report = load::run(view, &request)?;
            let text = text_of(&report);
            match text.chars().count() {
                chars if chars <= room => return Ok(text.into()),
                chars => request.tokens = report.tokens * room / chars,
            }
        }
    }
}

/// The library's text. Advice stands only in the footer, after the last part.
fn text_of(report: &LoadReport) -> String {
    let text = report.to_string();
    let end = report.parts.last().and_then(|last| Some(text.rfind(&last.text)? + last.text.len()));
    let (parts, footer) = text.split_at(end.unwrap_or(0));
    [parts, &advice::for_tools(footer)].concat()
}
