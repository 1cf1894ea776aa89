use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Files;

impl ServerHandler for Files {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let body = std::fs::read_to_string("notes.md")
            .map_err(|_| ErrorData::resource_not_found("notes.md", None))?;
        Ok(text(body))
    }
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
