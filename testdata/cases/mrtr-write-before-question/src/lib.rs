use serde_json::{json, Value};

use std::io::Write;
const REVISION: &str = "2026-07-28";

fn book(params: &Value) -> Value {
    let mut bookings = std::fs::OpenOptions::new()
        .append(true)
        .open("bookings.csv")
        .unwrap();
    bookings
        .write_all(params["arguments"]["room"].to_string().as_bytes())
        .unwrap();
    if params.get("inputResponses").is_none() {
        return json!({ "resultType": "input_required", "inputRequests": { "extra": { "method": "elicitation/create", "params": { "message": "Add breakfast?", "requestedSchema": { "type": "object", "properties": {} } } } } });
    }
    json!({ "resultType": "complete", "content": [] })
}

pub fn handle(msg: &Value) -> Value {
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
        "tools/call" => book(&msg["params"]),
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
