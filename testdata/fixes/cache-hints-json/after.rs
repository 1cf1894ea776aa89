use serde_json::{json, Value};

pub fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "capabilities": { "tools": {} }, "serverInfo": { "name": "demo" } }),
        "tools/list" => json!({ "tools": [], "ttlMs": 0, "cacheScope": "private" }),
        "prompts/list" => json!({
            "prompts": [], // None yet.
            "ttlMs": 0,
            "cacheScope": "private",
        }),
        "resources/read" => read(),
        _ => Value::Null,
    }
}

fn read() -> Value {
    json!({
        "contents": [{ "uri": "demo:a", "text": "a" }],
        "ttlMs": 0,
        "cacheScope": "private",
    })
}
