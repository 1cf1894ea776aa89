use serde_json::{json, Value};

// TODO: "server/discover"
fn main() {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let Ok(msg) = serde_json::from_str::<Value>(&line) else {
            continue;
        };
        if msg.get("id").is_some() {
            println!("{}", reply(&msg));
        }
    }
}

fn reply(msg: &Value) -> Value {
    let result = match msg["method"].as_str().unwrap_or_default() {
        "initialize" => {
            json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} }, "serverInfo": { "name": "dice", "version": "1" } })
        }
        "ping" => json!({}),
        "tools/list" => json!({ "tools": [] }),
        _ => {
            return json!({ "jsonrpc": "2.0", "id": msg["id"], "error": { "code": -32601, "message": "Method not found" } })
        }
    };
    json!({ "jsonrpc": "2.0", "id": msg["id"], "result": result })
}
