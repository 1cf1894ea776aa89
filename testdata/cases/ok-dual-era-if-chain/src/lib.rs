mod names;
use serde_json::{json, Value};

const SUPPORTED: &[&str] = &["2026-07-28", "2025-11-25", "2025-06-18"];

pub fn dispatch(method: &str, params: &Value) -> Result<Value, i32> {
    if method == names::INITIALIZE {
        let asked = params["protocolVersion"].as_str().unwrap_or_default();
        let version = if SUPPORTED[1..].contains(&asked) {
            asked
        } else {
            SUPPORTED[1]
        };
        return Ok(
            json!({ "protocolVersion": version, "capabilities": { "tools": {} }, "serverInfo": { "name": "clock", "version": "1" } }),
        );
    }
    let revision = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    if revision.is_some_and(|r| !SUPPORTED.contains(&r)) {
        return Err(-32022);
    }
    if method == names::PING && revision.is_none() {
        Ok(json!({}))
    } else if method == names::DISCOVER {
        Ok(cacheable(
            json!({ "supportedVersions": SUPPORTED, "capabilities": { "tools": {} } }),
        ))
    } else if method == names::LIST {
        Ok(cacheable(json!({ "tools": [] })))
    } else {
        Err(-32601)
    }
}

fn cacheable(mut result: Value) -> Value {
    let fields = result.as_object_mut().unwrap();
    fields.insert("resultType".into(), "complete".into());
    fields.insert("ttlMs".into(), 0.into());
    fields.insert("cacheScope".into(), "private".into());
    result
}
