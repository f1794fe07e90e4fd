//! `load_context`, which both modes offer.

use ctxdex::Result;
use ctxdex::find::filter::Filter;
use ctxdex::render::{Render, Surface};
use ctxdex::serve::load::{self, LoadReport, LoadRequest};

use super::arguments::arguments;
use super::reply::Window;
use super::tool::{Call, Reply, Tool};
use super::values::List;

arguments! {
    LoadContext {
        task: Option<String> = "In prose",
        tokens: Option<usize> = "Omit to get just enough",
        for_path: Option<String> = "Source file you will change",
        skip: List = "IDs you have, comma-separated",
        kind: List,
        archived: bool,
    }
}

impl Tool for LoadContext {
    const NAME: &str = "load_context";
    const ABOUT: &str =
        "The passages of project documents and skills that best serve a task, within a token cap.";

    fn run(self, call: Call) -> Result<Reply> {
        let view = call.view.with_archived(self.archived);
        let mut request = LoadRequest {
            tokens: self.tokens,
            for_path: self.for_path,
            skip: self.skip.0,
            filter: Filter {
                kinds: self.kind.0,
                ..Filter::default()
            },
            ..LoadRequest::new(self.task.unwrap_or_default())
        };
        // A smaller cap still gives the best passages whole, which cutting the text would not.
        let room = if self.tokens.is_some() {
            usize::MAX
        } else {
            Window::new(call, None, None).room
        };
        let print = |report: &LoadReport| report.on(Surface::Mcp).to_string();
        loop {
            let report = load::run_printed_as(view, &request, &print)?;
            let text = print(&report);
            match text.chars().count() {
                chars if chars <= room => return Ok(text.into()),
                chars => request.tokens = Some(report.tokens * room / chars),
            }
        }
    }
}
