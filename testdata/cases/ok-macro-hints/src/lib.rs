use rmcp::{
    handler::server::wrapper::Parameters, model::*, service::RequestContext, tool, tool_handler,
    tool_router, ErrorData, RoleServer, ServerHandler,
};

#[derive(Clone)]
struct Dice;

#[tool_router]
impl Dice {
    #[tool(description = "Roll a die")]
    fn roll(&self) -> String {
        "4".into()
    }
}

#[tool_handler(router = Self::tool_router())]
impl ServerHandler for Dice {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_tools().build())
    }
}

pub async fn run() -> anyhow::Result<()> {
    use rmcp::ServiceExt;
    Dice.serve((tokio::io::stdin(), tokio::io::stdout()))
        .await?
        .waiting()
        .await?;
    Ok(())
}
