use serde_json::{json, Value};

pub fn get(params: &Value) -> Value {
    json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": params["name"] } }] })
}
