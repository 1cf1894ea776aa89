use serde_json::{json, Value};

const SERVER_NOT_INITIALIZED: i64 = -32002;

pub fn start(send: impl Fn(Value) -> Value, root: &str) -> bool {
    let reply = send(
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "processId": std::process::id(), "rootUri": root, "capabilities": {} } }),
    );
    send(json!({ "jsonrpc": "2.0", "method": "initialized", "params": {} }));
    send(
        json!({ "jsonrpc": "2.0", "id": 2, "method": "workspace/symbol", "params": { "query": "" } }),
    );
    reply["error"]["code"] != SERVER_NOT_INITIALIZED
}
