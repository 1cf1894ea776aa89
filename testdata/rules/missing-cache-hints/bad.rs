fn answer(method: &str) -> Value {
    match method {
        "server/discover" => json!({ "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private" }),
        "tools/list" => json!({ "tools": [] }), //~ error
        _ => Value::Null,
    }
}
