use axum::{
    http::StatusCode,
    routing::{get, post},
    Json, Router,
};
use serde_json::{json, Value};

mod dashboard;

pub fn app() -> Router {
    Router::new()
        .route(
            "/mcp",
            post(rpc)
                .get(refuse)
                .delete(|| async { StatusCode::METHOD_NOT_ALLOWED }),
        )
        .route("/dashboard/metrics", get(dashboard::metrics))
}

async fn refuse() -> StatusCode {
    StatusCode::METHOD_NOT_ALLOWED
}

async fn rpc(Json(msg): Json<Value>) -> Json<Value> {
    Json(handle(&msg))
}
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
