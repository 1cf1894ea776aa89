use rmcp::{
    handler::server::wrapper::Parameters, model::*, service::RequestContext, tool, tool_handler,
    tool_router, ErrorData, RoleServer, ServerHandler,
};

#[derive(Clone)]
pub struct Greeter;

#[tool_router]
impl Greeter {
    #[tool(description = "Name the caller")]
    async fn whoami(&self, ctx: RequestContext<RoleServer>) -> String {
        ctx.peer
            .peer_info()
            .map(|i| i.client_info.name.clone())
            .unwrap_or_default()
    }
}

#[tool_handler(router = Self::tool_router())]
impl ServerHandler for Greeter {}
