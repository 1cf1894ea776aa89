//! Two modules spell the same revision.

use serde_json::{json, Value};

const LEGACY_PROTOCOL_VERSION: &str = "2025-06-18";

/// Answers a request.
pub fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "protocolVersion": LEGACY_PROTOCOL_VERSION, "serverInfo": { "name": "demo" } }),
        "tools/call" => json!({ "content": [] }),
        _ => Value::Null,
    }
}

pub mod checks {
    pub fn is_ours(protocol_version: &str) -> bool {
        protocol_version == crate::LEGACY_PROTOCOL_VERSION
    }
}

pub fn canned() -> &'static str {
    r#"{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}"# // declined: inside a longer string
}
