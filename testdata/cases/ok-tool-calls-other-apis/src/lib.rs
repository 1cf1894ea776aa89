use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

use serde_json::json;

pub struct Chain {
    client: reqwest::Client,
    node: String,
    crm: String,
}

impl ServerHandler for Chain {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let batch = json!([{ "jsonrpc": "2.0", "id": 1, "method": "eth_blockNumber" }, { "jsonrpc": "2.0", "id": 2, "method": "eth_gasPrice" }]);
        let node = self.client.post(&self.node).json(&batch).send().await;
        let crm = self
            .client
            .post(&self.crm)
            .header("X-Api-Version", "2025-06-18")
            .send()
            .await;
        Ok(text(format!("{} {}", node.is_ok(), crm.is_ok())))
    }
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
