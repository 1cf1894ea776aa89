use serde_json::{json, Value};

const LEGACY_REVISION: &str = "2025-11-25";

pub fn handle(msg: &Value) -> Value {
    let result = match msg["method"].as_str().unwrap_or_default() {
        "initialize" => {
            json!({ "protocolVersion": LEGACY_REVISION, "capabilities": { "tools": {}, "resources": {} }, "serverInfo": { "name": "atlas", "version": "1" } })
        }
        "ping" => json!({}),
        "tools/list" => json!({ "tools": [] }),
        "resources/read" => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32002, "message": "Resource not found" } })
        }
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
