use rust_mcp_sdk::{
    mcp_server::ServerHandler,
    schema::{schema_utils::CallToolError, *},
    McpServer,
};
use std::sync::Arc;

pub struct Resumer {
    codec: rust_mcp_sdk::mcp_server::RequestStateCodec,
}

#[async_trait::async_trait]
impl ServerHandler for Resumer {
    async fn handle_call_tool_request(
        &self,
        params: CallToolRequestParams,
        _context: &rust_mcp_sdk::RequestContext,
        _runtime: Arc<dyn McpServer>,
    ) -> std::result::Result<ServerResult, CallToolError> {
        let step = params
            .request_state
            .as_deref()
            .and_then(|s| self.codec.decode_str(s))
            .unwrap_or_default();
        Ok(CallToolResult::text_content(vec![step.into()]).into())
    }
}
