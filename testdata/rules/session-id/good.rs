//@ rmcp = "=3.17.1"
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::StreamableHttpServerConfig;

const REDACTED: [&str; 2] = ["authorization", "mcp-session-id"];

/// No `Mcp-Session-Id` is issued.
fn parts(headers: &mut http::HeaderMap) -> (LocalSessionManager, StreamableHttpServerConfig) {
    if headers.remove("mcp-session-id").is_some() {
        tracing::warn!("Mcp-Session-Id");
    }
    (LocalSessionManager::default(), StreamableHttpServerConfig::default().with_legacy_session_mode(false))
}
