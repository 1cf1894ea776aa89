use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

const LEGACY_REVISION: &str = "2025-11-25";

pub fn handle(msg: &Value) -> Value {
    let result = match msg["method"].as_str().unwrap_or_default() {
        "server/discover" => {
            json!({ "resultType": "complete", "supportedVersions": [REVISION], "capabilities": { "tools": {} }, "ttlMs": 60000, "cacheScope": "public" })
        }
        "tools/list" => {
            json!({ "resultType": "complete", "tools": [{ "name": "run", "inputSchema": { "type": "object" } }], "ttlMs": 60000, "cacheScope": "public" })
        }
        "initialize" => {
            json!({ "protocolVersion": LEGACY_REVISION, "capabilities": { "tools": {} }, "serverInfo": { "name": "gate", "version": "1" } })
        }
        "tools/call" if msg["params"]["inputResponses"].is_null() => {
            json!({ "resultType": "input_required", "inputRequests": { "sure": { "method": "elicitation/create", "params": { "message": "Sure?", "requestedSchema": { "type": "object", "properties": {} } } } } })
        }
        "tools/call" => json!({ "resultType": "complete", "content": [] }),
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
