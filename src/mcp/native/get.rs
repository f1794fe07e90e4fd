//! `get_entity`

use ctxdex::serve::get::{self, GetRequest};
use ctxdex::{Error, Result};

use crate::mcp::arguments::arguments;
use crate::mcp::reply::Window;
use crate::mcp::tool::{Call, Reply, Tool};

arguments! {
    GetEntity {
        id: String = "ID or part of one, skill name, or path",
        level: Option<i64> = "0 folder index, 1 summary, 2 outline, 3 all (default)",
        section: Option<String> = "Heading or field",
        lines: Option<String> = "e.g. 40-80",
        offset: Option<usize>,
        max_chars: Option<usize>,
    }
}

impl Tool for GetEntity {
    const NAME: &str = "get_entity";
    const ABOUT: &str = "Read a document, whole or in part.";

    fn run(self, call: Call) -> Result<Reply> {
        let request = GetRequest {
            references: vec![self.id],
            level: self.level.map(|level| level.try_into().unwrap_or(u8::MAX)),
            section: self.section,
            lines: self
                .lines
                .as_deref()
                .map(GetRequest::parse_lines)
                .transpose()?,
        };
        if request.section.is_some() && request.lines.is_some() {
            return Err(Error::invalid("give `section` or `lines`, not both"));
        }
        let mut report = get::run(call.view, &request)?;
        if let Some(failure) = report.failures.pop() {
            return Err(failure);
        }
        let window = Window::new(call, self.offset, self.max_chars);
        Ok(window
            .text(&report.to_string(), "level=2 lists the sections; ")
            .into())
    }
}
