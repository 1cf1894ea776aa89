use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

use std::collections::{BTreeMap, HashSet};

pub struct Hub {
    tools: BTreeMap<String, Tool>,
    hidden: HashSet<String>,
}

impl ServerHandler for Hub {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let shown = self
            .tools
            .iter()
            .filter(|(name, _)| !self.hidden.contains(*name))
            .map(|(_, tool)| tool.clone())
            .collect();
        Ok(ListToolsResult::with_all_items(shown)
            .with_ttl_ms(30_000)
            .with_cache_scope(CacheScope::Public))
    }
}
