use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Shelf(Vec<Tool>);

impl ServerHandler for Shelf {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.clone()))
    }
}
