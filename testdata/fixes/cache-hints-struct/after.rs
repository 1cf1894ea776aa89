use serde::{Deserialize, Serialize};
use serde_json::{json, Value};

#[derive(Serialize, Deserialize)]
struct ToolList {
    /// In the order of the menu.
    pub(crate) tools: Vec<Value>,
    #[serde(rename = "ttlMs", default)]
    pub(crate) ttl_ms: u64,
    #[serde(rename = "cacheScope", default)]
    pub(crate) cache_scope: String,
}

pub fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "serverInfo": { "name": "demo" } }),
        "tools/list" => json!(ToolList { tools: Vec::new(), ttl_ms: 0, cache_scope: "private".to_owned() }),
        _ => Value::Null,
    }
}
