use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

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
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}

pub enum Trouble {
    Timeout,
    Quota,
    NoSuchResource,
}

impl Trouble {
    pub fn to_error(&self) -> Value {
        match self {
            Self::Timeout => json!({ "code": -32001, "message": "Upstream timed out" }),
            Self::Quota => json!({ "code": -32003, "message": "Quota exceeded" }),
            Self::NoSuchResource => json!({ "code": -32602, "message": "Resource not found" }),
        }
    }
}
