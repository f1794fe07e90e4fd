//! One mode of the server, and the steps that every call goes through.

use ctxdex::{Error, Result};
use serde_json::{Map, Value};

use super::arguments::Arguments;
use super::live::LiveProject;
use super::reply;
use super::tool::{Call, Tool};

/// The tools of one mode of the server.
pub struct Toolset {
    pub name: &'static str,
    pub instructions: &'static str,
    pub tools: &'static [Tool],
    /// Whether an unknown argument is an error, and so is a blank one that is required. processkit
    /// accepts both.
    pub is_strict: bool,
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
        let arguments = Arguments::read(tool.parameters, &given, self.is_strict)
            .map_err(|error| error.with_hint(format!("call {}", tool.signature())))?;
        let (snapshot, warnings) = project.snapshot()?;
        remarks.extend(reply::of_warnings(&warnings));
        let reserved = remarks.iter().map(|remark| remark.len() + 1).sum();
        let view = snapshot.view().with_private(private).with_archived(arguments.is_on("archived"));
        let answer = (tool.run)(&Call { view, arguments: &arguments, reserved });
        // A file that could not be read may be the very one that was not found.
        let mut reply = answer.map_err(|error| reply::with_remarks(error, &remarks))?;
        reply.remarks.extend(remarks);
        let remarks = (!reply.remarks.is_empty()).then(|| reply.remarks.join("\n"));
        Ok([reply.text].into_iter().chain(remarks).collect())
    }
}
