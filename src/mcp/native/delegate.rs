//! `build_packet` and `accept_work`

use ctxdex::delegate::format::RunFile;
use ctxdex::delegate::packet::PacketRequest;
use ctxdex::delegate::run::{self, AssignRequest, CollectRequest, OrderRequest};
use ctxdex::render::{Render, Surface};
use ctxdex::{Error, Result};

use crate::mcp::arguments::arguments;
use crate::mcp::tool::{Call, Reply, Tool};
use crate::mcp::values::{Lines, List};

// One tool both builds and assigns, since a second would repeat most of these in every session.
arguments! {
    BuildPacket {
        role: Option<String>,
        objective: Option<String>,
        id: Option<String>,
        review: Option<String>,
        depends_on: List,
        tokens: Option<usize>,
        include: List,
        target: List,
        allow: List = "Paths",
        criteria: Lines,
        archived: bool,
        output: Option<String>,
    }
}

impl Tool for BuildPacket {
    const NAME: &str = "build_packet";
    const ABOUT: &str = "A sub-agent's prompt. Give a new id to order the work, or review=ID.";
    const WRITES: bool = true;

    fn run(self, call: Call) -> Result<Reply> {
        let view = call.view.with_archived(self.archived);
        let request = PacketRequest {
            role: self.role.unwrap_or_default(),
            objective: self.objective.unwrap_or_default(),
            tokens: self.tokens,
            output: self
                .output
                .map(|path| RunFile::inside(view.root(), &path))
                .transpose()?,
            include: self.include.0,
            targets: self.target.0,
            allowed_paths: self.allow.0,
            criteria: self.criteria.0,
            ..PacketRequest::default()
        };
        if self.id.is_some() || self.review.is_some() || !self.depends_on.0.is_empty() {
            if request.output.is_some() {
                return Err(Error::invalid(
                    "an order's files are named after its `id`, so give no `output`",
                ));
            }
            let order = OrderRequest {
                id: self.id,
                dependencies: self.depends_on.0,
                ..OrderRequest::default()
            };
            let request = AssignRequest {
                packet: request,
                order,
                review: self.review,
                ..AssignRequest::default()
            };
            let report = run::assign(view, &request)?;
            return Ok(Reply {
                text: report.on(Surface::Mcp).to_string(),
                remarks: report.remarks(Surface::Mcp),
            });
        }
        let report = run::build_packet(view, &request)?;
        // Half an assignment is worse than none, and the token cap has bounded it already.
        Ok(report.on(Surface::Mcp).to_string().into())
    }
}

arguments! {
    AcceptWork {
        id: String,
        reply: Option<String>,
    }
}

impl Tool for AcceptWork {
    const NAME: &str = "accept_work";
    const ABOUT: &str = "Check a finished order.";
    const WRITES: bool = true;

    fn run(self, call: Call) -> Result<Reply> {
        let request = CollectRequest {
            order: self.id,
            reply: self.reply,
            ..CollectRequest::default()
        };
        Ok(run::collect(call.view, &request)?
            .on(Surface::Mcp)
            .to_string()
            .into())
    }
}
