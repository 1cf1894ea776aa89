//@ rmcp = "=3.17.1"
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager as Sessions;
use rmcp::transport::StreamableHttpServerConfig;

struct Shop;
impl rmcp::ServerHandler for Shop {}

fn parts() -> (Sessions, StreamableHttpServerConfig) {
    let sessions = Sessions::default(); //~ note
    let mut config = StreamableHttpServerConfig::default();
    config.legacy_session_mode = true; //~ note
    (sessions, config)
}
