//! Books trips over Streamable HTTP. Prints its address, on a free loopback port.

use std::sync::Arc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::StreamableHttpService;
use rmcp::{tool, tool_router, Peer, RoleServer};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Trip {
    city: String,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    text: String,
}

rmcp::elicit_safe!(Reply);

#[derive(Clone)]
struct Agency;

#[tool_router(server_handler)]
impl Agency {
    #[tool(description = "Book a trip")]
    async fn book(
        &self,
        Parameters(Trip { city }): Parameters<Trip>,
        peer: Peer<RoleServer>,
    ) -> Result<String, String> {
        let day = self.inquire(&peer, format!("Which day to {city}?")).await?;
        let seat = self.inquire(&peer, format!("Which seat on {day}?")).await?;
        Ok(format!("{city}, {day}, {seat}"))
    }

    async fn inquire(&self, peer: &Peer<RoleServer>, question: String) -> Result<String, String> {
        match peer.elicit::<Reply>(question).await {
            Ok(reply) => Ok(reply.map(|reply| reply.text).unwrap_or_default()),
            Err(error) => Err(error.to_string()),
        }
    }
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(|| Ok(Agency), sessions, Default::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/mcp", listener.local_addr()?);
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
}
