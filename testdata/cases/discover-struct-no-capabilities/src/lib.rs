use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct About {
    result_type: &'static str,
    supported_versions: Vec<&'static str>,
    ttl_ms: u64,
    cache_scope: &'static str,
}

fn about() -> About {
    About {
        result_type: "complete",
        supported_versions: vec![REVISION],
        ttl_ms: 1000,
        cache_scope: "public",
    }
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
        "server/discover" => serde_json::to_value(about()).unwrap(),
        "tools/list" => {
            json!({ "resultType": "complete", "tools": [{ "name": "run", "inputSchema": { "type": "object" } }], "ttlMs": 60000, "cacheScope": "public" })
        }
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
