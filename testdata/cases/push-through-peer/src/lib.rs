use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Plugins;

impl ServerHandler for Plugins {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
    }

    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _ = ctx.peer.notify_tool_list_changed().await;
        Ok(text("reloaded"))
    }
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
