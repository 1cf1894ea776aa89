use serde_json::{json, Value};

#[derive(serde::Deserialize)]
#[serde(tag = "method", content = "params")]
pub enum Incoming {
    #[serde(rename = "initialize")]
    Hello(Value),
    #[serde(rename = "tools/list")]
    List(Option<Value>),
    #[serde(rename = "tools/call")]
    Call { name: String },
}

pub fn respond(id: Value, incoming: Incoming) -> Value {
    let result = match incoming {
        Incoming::Hello(_) => {
            json!({ "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": { "name": "echo", "version": "1" } })
        }
        Incoming::List(_) => json!({ "tools": [] }),
        Incoming::Call { name } => json!({ "content": [{ "type": "text", "text": name }] }),
    };
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}
