use serde_json::{Value, json};

pub fn dispatch(method: &str) -> Value {
    match method {
        "initialize" => json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} } }),
        "ping" => json!({}),
        "tools/list" => json!({ "tools": [] }),
        "tools/call" => json!({ "content": [] }),
        _ => Value::Null,
    }
}

pub fn log(text: &str) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/message", "params": { "level": "info", "data": text } })
}
