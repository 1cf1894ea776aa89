use rust_mcp_sdk::{
    mcp_server::ServerHandler,
    schema::{schema_utils::CallToolError, *},
    McpServer,
};
use std::sync::Arc;

pub struct Catalogue {
    by_name: std::collections::HashMap<String, Tool>,
}

#[async_trait::async_trait]
impl ServerHandler for Catalogue {
    async fn handle_list_tools_request(
        &self,
        _: Option<PaginatedRequestParams>,
        _: &rust_mcp_sdk::RequestContext,
        _: Arc<dyn McpServer>,
    ) -> std::result::Result<ListToolsResult, RpcError> {
        Ok(ListToolsResult {
            tools: self.by_name.values().cloned().collect(),
            cache_scope: ListToolsResultCacheScope::Private,
            result_type: "complete".into(),
            ttl_ms: 0,
            meta: None,
            next_cursor: None,
        })
    }
}
