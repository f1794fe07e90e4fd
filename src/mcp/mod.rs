//! The MCP server. This file alone knows the protocol, rmcp and tokio: a tool is a struct of
//! arguments that answers with text.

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

use ctxdex::hosts::Host;
use ctxdex::hosts::mcp::is_core_tool;
use ctxdex::serve::start;
use ctxdex::{Error, ErrorKind, Project, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
    Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

pub use self::drop_in::DROP_IN;
use self::live::LiveProject;
pub use self::native::NATIVE;
use self::tool::Declaration;
use self::toolset::Toolset;

/// What a server offers.
pub struct Options {
    pub toolset: &'static Toolset,
    pub private: bool,
    /// Whether even a host that sends every schema with each request is offered every tool.
    pub all_tools: bool,
    /// The project's folder in which the host was started.
    pub folder: String,
}

/// Serves on standard input and output, until the client goes.
pub fn serve(project: Project, options: Options) -> Result<()> {
    let server = Server {
        project: LiveProject::start(project),
        options,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|cause| Error::io("the MCP server", cause))?;
    let outcome = runtime.block_on(server.run());
    // Neither a build that is under way nor a read of standard input may keep the process alive.
    runtime.shutdown_background();
    outcome
}

struct Server {
    project: Arc<LiveProject>,
    options: Options,
}

impl Server {
    fn offers_only_core(&self, client: &str) -> bool {
        !self.options.all_tools && Host::of_client(client).is_some_and(Host::gets_core_tools)
    }

    /// The toolset's instructions, and the opening context if no hook gives it to this client.
    fn instructions_for(&self, client: &str) -> Option<String> {
        if self.offers_only_core(client) {
            return None;
        }
        let mut instructions = self.options.toolset.instructions.to_owned();
        if let Some(host) = Host::of_client(client) {
            match start::server_opening(self.project.project(), host, &self.options.folder) {
                Ok(opening) => instructions += &opening,
                Err(error) => log::warn!("no opening context: {error}"),
            }
        }
        Some(instructions)
    }

    async fn run(self) -> Result<()> {
        let failed =
            |cause: &dyn std::error::Error| Error::new(ErrorKind::Io, format!("MCP: {cause}"));
        #[cfg(unix)]
        tokio::spawn(exit_with(std::os::unix::process::parent_id()));
        match self.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(running) => running
                .waiting()
                .await
                .map(drop)
                .map_err(|cause| failed(&cause)),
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

fn client_name(context: &RequestContext<RoleServer>) -> String {
    context
        .client_info()
        .map(|client| client.name)
        .unwrap_or_default()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build()).with_server_info(
            Implementation::new(self.options.toolset.name, env!("CARGO_PKG_VERSION")),
        )
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        let mut info = self.negotiate_initialize(&request)?;
        info.instructions = self.instructions_for(&request.client_info.name);
        Ok(info)
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let mut info = self.get_info();
        info.instructions = self.instructions_for(&client_name(&context));
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            info,
        ))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let only_core = self.offers_only_core(&client_name(&context));
        let is_offered = |tool: &&Declaration| !only_core || is_core_tool(tool.name);
        let describe = |tool: &Declaration| {
            rmcp::model::Tool::new(tool.name, tool.about, tool.schema())
                .with_annotations(ToolAnnotations::new().read_only(!tool.writes))
        };
        Ok(ListToolsResult::with_all_items(
            self.options
                .toolset
                .tools
                .iter()
                .filter(is_offered)
                .map(describe)
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Options {
            toolset, private, ..
        } = self.options;
        let project = self.project.clone();
        let tool = toolset
            .tool(&request.name)
            .map_err(|cause| ErrorData::invalid_params(cause, None))?;
        let arguments = request.arguments.unwrap_or_default();
        let answer =
            tokio::task::spawn_blocking(move || toolset.call(tool, &arguments, &project, private));
        // Text alone: a client that is also sent structured content shows the model only that.
        let result = match answer
            .await
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?
        {
            Ok(blocks) => {
                CallToolResult::success(blocks.into_iter().map(ContentBlock::text).collect())
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(reply::of_error(&error))]),
        };
        Ok(result.into())
    }
}
