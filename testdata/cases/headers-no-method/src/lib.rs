use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub async fn tools(client: &reqwest::Client, endpoint: &str) -> reqwest::Result<Value> {
    client.post(endpoint).header("Accept", "application/json, text/event-stream").header("MCP-Protocol-Version", REVISION).json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": { "_meta": meta() } })).send().await?.json().await
}
