use serde_json::{json, Value};

pub fn handle(msg: &Value) -> Value {
    let result = match msg["method"].as_str().unwrap_or_default() {
        "initialize" => {
            let wanted = msg
                .pointer("/params/protocolVersion")
                .and_then(Value::as_str)
                .unwrap_or("2025-06-18");
            json!({ "protocolVersion": wanted, "capabilities": { "tools": {} }, "serverInfo": { "name": "notes", "version": "1" } })
        }
        "tools/list" => json!({ "tools": [] }),
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
