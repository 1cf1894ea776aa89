//@ rmcp = "~3.4"
use rmcp::{ServerHandler, model::*};

impl ServerHandler for Pantry { //~ error
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> { //~ error
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }
}
