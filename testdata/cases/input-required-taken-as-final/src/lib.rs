use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub fn run_tool(rpc: impl Fn(Value) -> Value, name: &str) -> String {
    let reply = rpc(
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "_meta": meta() } }),
    );
    reply["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or("(no output)")
        .to_owned()
}
