use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

type Registry = std::collections::HashMap<String, Tool>;

pub struct Hub {
    plugins: tokio::sync::RwLock<Registry>,
}

impl ServerHandler for Hub {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let plugins = self.plugins.read().await;
        Ok(ListToolsResult::with_all_items(
            plugins.values().cloned().collect(),
        ))
    }
}
