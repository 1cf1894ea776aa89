use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

use rmcp::transport::streamable_http_server::{
    session::local::LocalSessionManager, StreamableHttpService,
};
use std::sync::{Arc, Mutex};

pub struct Shop {
    basket: Arc<Mutex<Vec<String>>>,
}

impl Shop {
    fn new() -> Self {
        Self {
            basket: Arc::new(Mutex::new(Vec::new())),
        }
    }
}

impl ServerHandler for Shop {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut basket = self.basket.lock().unwrap();
        basket.push(req.name.to_string());
        Ok(text(basket.join(", ")))
    }
}

pub fn service() -> StreamableHttpService<Shop, LocalSessionManager> {
    StreamableHttpService::new(|| Ok(Shop::new()), Default::default(), Default::default())
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
