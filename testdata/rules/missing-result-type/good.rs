fn answer(method: &str) -> Value {
    let mut result = match method {
        "server/discover" => json!({ "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private" }),
        _ => json!({ "content": [] }),
    };
    result["resultType"] = json!("complete");
    result
}
