fn answer(method: &str) -> Value { //~ error
    match method {
        "server/discover" => json!({ "supportedVersions": [], "capabilities": {} }),
        "tools/call" => json!({ "content": [], "structuredContent": { "resultType": "matrix" } }),
        _ => Value::Null,
    }
}
