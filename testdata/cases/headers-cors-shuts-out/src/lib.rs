use http::{header, HeaderName, Method};
use rmcp::transport::streamable_http_server::{
    session::never::NeverSessionManager, StreamableHttpService,
};
use rmcp::ServerHandler;

pub struct Service;

impl ServerHandler for Service {}

pub fn app(mcp: StreamableHttpService<Service, NeverSessionManager>) -> axum::Router {
    let cors = tower_http::cors::CorsLayer::new()
        .allow_methods([Method::POST])
        .allow_headers([
            header::CONTENT_TYPE,
            header::AUTHORIZATION,
            HeaderName::from_static("mcp-protocol-version"),
        ]);
    axum::Router::new().nest_service("/mcp", mcp).layer(cors)
}
