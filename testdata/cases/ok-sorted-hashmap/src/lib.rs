use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Hub {
    tools: std::collections::HashMap<String, Tool>,
}

impl Hub {
    fn catalogue(&self) -> Vec<Tool> {
        let mut all: Vec<_> = self.tools.values().cloned().collect();
        all.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        all
    }
}

impl ServerHandler for Hub {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.catalogue()))
    }
}
