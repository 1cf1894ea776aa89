//! An ordinary server, built on both rmcp 2 and rmcp 3. With `http`, it serves on loopback and prints its URL.

use std::sync::Arc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Text {
    text: String,
}

#[derive(Clone)]
struct Letters;

#[tool_router]
impl Letters {
    #[tool(description = "Convert to upper case")]
    fn upper(&self, Parameters(Text { text }): Parameters<Text>) -> String {
        text.to_uppercase()
    }

    #[tool(description = "Convert to lower case")]
    fn lower(&self, Parameters(Text { text }): Parameters<Text>) -> String {
        text.to_lowercase()
    }
}

#[tool_handler(name = "letters", version = "1.0.0")]
impl ServerHandler for Letters {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args().nth(1).as_deref() == Some("http") {
        let sessions = Arc::new(LocalSessionManager::default());
        let service = StreamableHttpService::new(|| Ok(Letters), sessions, StreamableHttpServerConfig::default());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        println!("http://{}/mcp", listener.local_addr()?);
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?;
    } else {
        Letters.serve(rmcp::transport::stdio()).await?.waiting().await?;
    }
    Ok(())
}
