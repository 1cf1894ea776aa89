use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

pub fn handle(msg: &Value) -> Value {
    if msg.is_array() {
        return failure(&Value::Null, -32600, "batches are not supported");
    }
    let Some(asked) = msg["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str()
    else {
        return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32602, "message": "missing metadata" } });
    };
    if asked != REVISION {
        return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32022, "message": "Unsupported protocol version", "data": { "supported": [REVISION], "requested": asked } } });
    }
    let result = match msg["method"].as_str().unwrap_or_default() {
        "server/discover" => {
            json!({ "resultType": "complete", "supportedVersions": [REVISION], "capabilities": { "tools": {} }, "ttlMs": 60000, "cacheScope": "public" })
        }
        "tools/list" => {
            json!({ "resultType": "complete", "tools": [{ "name": "run", "inputSchema": { "type": "object" } }], "ttlMs": 60000, "cacheScope": "public" })
        }
        "initialize" | "ping" | "logging/setLevel" | "resources/subscribe" => {
            return failure(&msg["id"], -32601, "removed after 2025-11-25")
        }
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
