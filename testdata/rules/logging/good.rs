//@ rust-mcp-sdk = "2"
use rust_mcp_sdk::schema::ServerCapabilities;

/// What another server offers, for display.
struct SeenCapabilities {
    tools: bool,
    logging: bool,
}

fn both(other: &Client) -> (ServerCapabilities, SeenCapabilities) {
    let own = ServerCapabilities { logging: None, ..Default::default() };
    (own, SeenCapabilities { tools: other.has_tools(), logging: other.has_logging() })
}
