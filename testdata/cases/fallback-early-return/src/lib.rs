use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

const LEGACY_REVISION: &str = "2025-11-25";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub fn open(rpc: impl Fn(Value) -> Value) -> Result<Value, Value> {
    let probe = rpc(
        json!({ "jsonrpc": "2.0", "id": 1, "method": "server/discover", "params": { "_meta": meta() } }),
    );
    let Some(error) = probe.get("error") else {
        return Ok(probe);
    };
    if error["code"] != -32602 {
        return Err(probe);
    }
    Ok(rpc(
        json!({ "jsonrpc": "2.0", "id": 2, "method": "initialize", "params": { "protocolVersion": LEGACY_REVISION, "capabilities": {}, "clientInfo": { "name": "desk", "version": "1" } } }),
    ))
}
