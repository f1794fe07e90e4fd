//! `build_packet`

use ctxdex::Result;
use ctxdex::delegate::format::RunFile;
use ctxdex::delegate::packet::PacketRequest;
use ctxdex::delegate::run;
use ctxdex::render::{Render, Surface};

use crate::mcp::arguments::arguments;
use crate::mcp::tool::{Call, Reply, Tool};
use crate::mcp::values::{Lines, List};

arguments! {
    BuildPacket {
        role: String = "e.g. planner, implementer, reviewer",
        objective: String,
        tokens: Option<usize>,
        include: List = "IDs or paths",
        target: List = "What to review",
        allow: List = "Paths it may change",
        criteria: Lines = "One a line",
        archived: bool,
        output: Option<String> = "JSON file to write",
    }
}

impl Tool for BuildPacket {
    const NAME: &str = "build_packet";
    const ABOUT: &str = "A sub-agent's assignment, with what it should read, within a token cap.";
    const WRITES: bool = true;

    fn run(self, call: Call) -> Result<Reply> {
        let view = call.view.with_archived(self.archived);
        let request = PacketRequest {
            role: self.role,
            objective: self.objective,
            tokens: self.tokens,
            output: self.output.map(|path| RunFile::inside(view.root(), &path)).transpose()?,
            include: self.include.0,
            targets: self.target.0,
            allowed_paths: self.allow.0,
            criteria: self.criteria.0,
            ..PacketRequest::default()
        };
        let report = run::build_packet(view, &request)?;
        // Half an assignment is worse than none, and the token cap has bounded it already.
        Ok(report.on(Surface::Mcp).to_string().into())
    }
}
