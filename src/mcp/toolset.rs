//! One mode of the server, and the steps that every call goes through.

use ctxdex::{Error, Result};

use super::arguments::Given;
use super::live::LiveProject;
use super::reply;
use super::tool::{Call, Declaration};

/// The tools of one mode of the server.
pub struct Toolset {
    pub name: &'static str,
    pub instructions: &'static str,
    pub tools: &'static [Declaration],
    /// Whether an unknown argument is an error, and so is a blank one that is required. processkit
    /// accepts both.
    pub is_strict: bool,
}

impl Toolset {
    pub fn tool(&self, name: &str) -> Result<&'static Declaration, String> {
        self.tools
            .iter()
            .find(|tool| tool.name == name)
            .ok_or_else(|| {
                let names: Vec<&str> = self.tools.iter().map(|tool| tool.name).collect();
                format!("no such tool; choose from {}", names.join(", "))
            })
    }

    /// Answers with the tool's text, and then any remarks.
    pub fn call(
        &self,
        tool: &Declaration,
        given: &Given,
        project: &LiveProject,
        private: bool,
    ) -> Result<Vec<String>> {
        let mut remarks = Vec::new();
        if let Some(complaint) = tool.unknown_argument(given) {
            if self.is_strict {
                return Err(Error::invalid(complaint));
            }
            remarks.push(format!("Ignored: {complaint}."));
        }
        if self.is_strict {
            tool.refuse_blanks(given)?;
        }

        let (snapshot, warnings) = project.snapshot()?;
        remarks.extend(reply::of_warnings(&warnings));
        let call = Call {
            view: snapshot.view().with_private(private),
            reserved: remarks.iter().map(|remark| remark.len() + 1).sum(),
        };
        // A file that could not be read may be the very one that was not found.
        let mut reply =
            (tool.run)(given, call).map_err(|error| reply::with_remarks(error, &remarks))?;

        reply.remarks.extend(remarks);
        let mut blocks = vec![reply.text];
        if !reply.remarks.is_empty() {
            blocks.push(reply.remarks.join("\n"));
        }
        Ok(blocks)
    }
}
