//! The MCP server. This file alone knows the protocol, rmcp and tokio: a tool is a struct of
//! arguments that answers with text.

mod advice;
mod arguments;
mod drop_in;

mod live;
mod load;
mod native;

mod reply;
mod tool;
mod toolset;
mod values;

use std::sync::Arc;

use ctxdex::{Error, ErrorKind, Project, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

pub use self::drop_in::DROP_IN;
use self::live::LiveProject;
pub use self::native::NATIVE;
use self::tool::Declaration;
use self::toolset::Toolset;

/// Serves `toolset` on standard input and output, until the client goes.
pub fn serve(project: Project, toolset: &'static Toolset, private: bool) -> Result<()> {
    let server = Server { project: LiveProject::start(project), toolset, private };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Error::io("the MCP server", cause))?;
    let outcome = runtime.block_on(server.run());
    // Neither a build that is under way nor a read of standard input may keep the process alive.
    runtime.shutdown_background();
    outcome
}

struct Server {
    project: Arc<LiveProject>,
    toolset: &'static Toolset,
    private: bool,
}

impl Server {
    async fn run(self) -> Result<()> {
        let failed = |cause: &dyn std::error::Error| Error::new(ErrorKind::Io, format!("MCP: {cause}"));
        #[cfg(unix)]
        tokio::spawn(exit_with(std::os::unix::process::parent_id()));
        match self.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    }
}

/// The input of an orphan stays open if another process has inherited the pipe.
#[cfg(unix)]
async fn exit_with(parent: u32) {
    while std::os::unix::process::parent_id() == parent {
        tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
    }
    std::process::exit(0);
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(self.toolset.name, env!("CARGO_PKG_VERSION")))
            .with_instructions(self.toolset.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &Declaration| {
            rmcp::model::Tool::new(tool.name, tool.about, tool.schema())
                .with_annotations(ToolAnnotations::new().read_only(!tool.writes))
        };
        Ok(ListToolsResult::with_all_items(self.toolset.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (project, toolset, private) = (self.project.clone(), self.toolset, self.private);
        let tool = toolset.tool(&request.name).map_err(|cause| ErrorData::invalid_params(cause, None))?;
        let arguments = request.arguments.unwrap_or_default();
        let answer = tokio::task::spawn_blocking(move || toolset.call(tool, &arguments, &project, private));
        // Text alone: a client that is also sent structured content shows the model only that.
        let result = match answer.await.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))? {
            Ok(blocks) => CallToolResult::success(blocks.into_iter().map(ContentBlock::text).collect()),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(reply::of_error(&error))]),
        };
        Ok(result.into())
    }
}
