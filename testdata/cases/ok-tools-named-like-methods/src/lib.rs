use rmcp::{
    handler::server::wrapper::Parameters, model::*, service::RequestContext, tool, tool_handler,
    tool_router, ErrorData, RoleServer, ServerHandler,
};

#[derive(Clone)]
pub struct Greenhouse;

#[tool_router]
impl Greenhouse {
    #[tool(description = "Check the controller")]
    async fn ping(&self) -> String {
        "pong".into()
    }

    #[tool(name = "initialize", description = "Reset the beds")]
    async fn initialize(&self) -> String {
        "reset".into()
    }

    #[tool(description = "Join the newsletter")]
    async fn subscribe(&self) -> String {
        "joined".into()
    }

    #[tool(description = "Fill the tank")]
    async fn set_level(&self) -> String {
        "full".into()
    }

    #[tool(description = "Root vegetables")]
    async fn list_roots(&self) -> String {
        "carrot, beet".into()
    }
}

#[tool_handler(router = Self::tool_router())]
impl ServerHandler for Greenhouse {}
