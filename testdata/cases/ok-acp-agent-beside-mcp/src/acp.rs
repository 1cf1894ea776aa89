use serde_json::{json, Value};

pub fn handle(msg: &Value) -> Value {
    let result = match msg["method"].as_str().unwrap_or_default() {
        "initialize" => {
            json!({ "protocolVersion": msg["params"]["protocolVersion"], "agentCapabilities": { "loadSession": false }, "authMethods": [] })
        }
        "session/new" => json!({ "sessionId": "s1" }),
        "session/prompt" => json!({ "stopReason": "end_turn" }),
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
