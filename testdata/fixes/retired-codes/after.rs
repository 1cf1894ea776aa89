use serde_json::{json, Value};

const RESOURCE_NOT_FOUND: i64 = -32602;
const UNSUPPORTED_VERSION: i64 = -32004;

pub fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "serverInfo": { "name": "demo" } }),
        "resources/read" => json!({ "code": RESOURCE_NOT_FOUND, "message": "resource not found" }),
        "prompts/get" => json!({ "code": -32020i32, "message": "header mismatch" }),
        "tools/call" => json!({ "code": -32042, "message": "elicitation required" }), // declined: not another number
        _ => json!({ "code": UNSUPPORTED_VERSION, "message": "unsupported version" }),
    }
}

pub fn is_permanent(code: i64) -> bool {
    code == UNSUPPORTED_VERSION // declined: is also used here
}
