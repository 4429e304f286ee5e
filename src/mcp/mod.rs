//! `assetdb mcp`: the commands as tools for a coding agent, over the Model Context Protocol.
//!
//! A tool makes the calls that its command makes, and answers with a page of the same JSON.
//! Standard output carries only the protocol.

mod edits;
mod paging;
mod queries;
mod tool;

use std::io;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::tool::{Effect, Project, Tool};
use crate::{AssetDb, Cancel, Error, Result, SyncOptions};

const INSTRUCTIONS: &str = "\
The asset database of one game project. It knows each asset's GUID, and every reference by GUID or by path, also in \
binary files where a text search finds none. Each answer is of the files as they are now. Name an asset by its path from \
the project root, or by its GUID. Lists are cut short: `counts` has their full lengths, and `next_offset` the next page. \
An `incomplete` or `warnings` list says what could not be seen; read it before you act on an answer.";
const WITH_EDITS: &str = "\
Move, copy and delete assets with these tools and never with the shell, which would lose GUIDs and break references. \
Preview an edit with `dry_run`.";
const WITHOUT_EDITS: &str = "This server only reads. `assetdb mcp --write` would offer edits too.";

/// Whether edits are offered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Serves on standard input and output until the client closes them.
pub(crate) fn serve(db: AssetDb, access: Access) -> Result<()> {
    let cancel = Cancel::new();
    let sync = SyncOptions::new().cache_from_env().cancel(cancel.clone());
    let tools = queries::tools().into_iter().chain(edits::tools()).collect();
    let server = Server { project: Arc::new(Project::new(db, sync)), tools, access };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(broken)?;
    let running = match runtime.block_on(server.serve(rmcp::transport::stdio())) {
        Ok(running) => running,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => {
            // A read of standard input may still be waiting, and cannot be stopped.
            runtime.shutdown_background();
            return Err(broken(io::Error::other(error.to_string())));
        }
    };
    let ended = runtime.block_on(running.waiting());
    // Dropping the runtime lets an edit finish, but a long sync need not.
    cancel.cancel();
    ended.map(drop).map_err(|error| broken(error.into()))
}

fn broken(error: io::Error) -> Error {
    Error::io("serve MCP on", "standard input")(error)
}

struct Server {
    project: Arc<Project>,
    tools: Vec<Tool>,
    access: Access,
}

impl Server {
    fn offers(&self, tool: &Tool) -> bool {
        self.access == Access::Write || tool.effect != Effect::Edit
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let edits = if self.access == Access::Write { WITH_EDITS } else { WITHOUT_EDITS };
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("assetdb", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{INSTRUCTIONS} {edits}"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = self.tools.iter().filter(|tool| self.offers(tool));
        Ok(ListToolsResult::with_all_items(offered.map(Tool::definition).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = &request.name;
        let Some(&tool) = self.tools.iter().find(|tool| tool.name == name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None));
        };
        if !self.offers(&tool) {
            return Err(ErrorData::invalid_params(format!("`{name}` is an edit. {WITHOUT_EDITS}"), None));
        }
        let project = Arc::clone(&self.project);
        let call = tokio::task::spawn_blocking(move || tool.call(&project, request.arguments.unwrap_or_default()));
        let outcome = call.await.map_err(|panic| ErrorData::internal_error(panic.to_string(), None))?;
        Ok(outcome.map_or_else(CallToolResult::structured_error, CallToolResult::structured).into())
    }
}
