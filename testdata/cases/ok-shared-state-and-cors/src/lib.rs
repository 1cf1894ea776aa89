use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

use rmcp::transport::streamable_http_server::{
    session::local::LocalSessionManager, StreamableHttpService,
};
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Guestbook {
    names: Arc<Mutex<Vec<String>>>,
}

impl ServerHandler for Guestbook {
    async fn call_tool(
        &self,
        req: CallToolRequestParams,
        ctx: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if req.name != "sign" {
            return Err(ErrorData::resource_not_found("no such page", None));
        }
        self.names
            .lock()
            .unwrap()
            .extend(ctx.client_info().map(|c| c.name));
        Ok(text("signed"))
    }
}

pub fn app() -> axum::Router {
    let book = Guestbook::default();
    let mcp = StreamableHttpService::new(
        move || Ok(book.clone()),
        Arc::new(LocalSessionManager::default()),
        Default::default(),
    );
    let allowed = [
        "content-type",
        "mcp-protocol-version",
        "mcp-method",
        "mcp-name",
    ]
    .map(http::HeaderName::from_static);
    axum::Router::new()
        .nest_service("/mcp", mcp)
        .layer(tower_http::cors::CorsLayer::new().allow_headers(allowed))
}

fn text(body: impl Into<String>) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(body.into())]).into()
}
