use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

use std::sync::atomic::{AtomicBool, Ordering};

pub struct Vault {
    ready: AtomicBool,
}

impl ServerHandler for Vault {
    async fn on_initialized(&self, _: rmcp::service::NotificationContext<RoleServer>) {
        self.ready.store(true, Ordering::SeqCst);
    }

    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.ready.load(Ordering::SeqCst) {
            return Err(ErrorData::invalid_request("not ready", None));
        }
        Ok(text(req.name))
    }
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
