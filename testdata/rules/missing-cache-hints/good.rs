//@ rmcp = "=3.1.4"
use rmcp::{ServerHandler, model::*};

#[rmcp::tool_handler]
impl ServerHandler for Pantry {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default().with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }
}
