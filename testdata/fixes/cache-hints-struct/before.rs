use serde::{Deserialize, Serialize};
use serde_json::{json, Value};

#[derive(Serialize, Deserialize)]
struct ToolList {
    /// In the order of the menu.
    pub(crate) tools: Vec<Value>,
}

pub fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "serverInfo": { "name": "demo" } }),
        "tools/list" => json!(ToolList { tools: Vec::new() }),
        _ => Value::Null,
    }
}
