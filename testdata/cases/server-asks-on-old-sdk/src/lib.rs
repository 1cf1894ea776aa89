use rust_mcp_sdk::{
    mcp_server::ServerHandler,
    schema::{schema_utils::CallToolError, *},
    McpServer,
};
use std::sync::Arc;

pub struct Survey {
    form: ElicitRequestParams,
}

#[async_trait::async_trait]
impl ServerHandler for Survey {
    async fn handle_call_tool_request(
        &self,
        params: CallToolRequestParams,
        runtime: Arc<dyn McpServer>,
    ) -> std::result::Result<CallToolResult, CallToolError> {
        if runtime
            .client_info()
            .is_some_and(|c| c.capabilities.elicitation.is_some())
        {
            runtime
                .request_elicitation(self.form.clone())
                .await
                .map_err(CallToolError::new)?;
        }
        Ok(CallToolResult::text_content(vec![params.name.into()]))
    }
}
