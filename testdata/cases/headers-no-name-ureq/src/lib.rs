use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub fn call(endpoint: &str, tool: &str) -> anyhow::Result<ureq::Response> {
    let body = json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": { "name": tool, "arguments": {}, "_meta": meta() } });
    Ok(ureq::post(endpoint)
        .set("mcp-protocol-version", REVISION)
        .set("mcp-method", "tools/call")
        .send_json(body)?)
}
