fn receive(body: Value) -> Value {
    if body.is_array() {
        return error_response(-32600, "one message at a time");
    }
    match body["method"].as_str() {
        Some("server/discover") => json!({
            "resultType": "complete", "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private",
        }),
        _ => Value::Null,
    }
}
