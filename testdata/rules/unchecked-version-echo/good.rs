const KNOWN: [&str; 2] = ["2025-11-25", "2025-06-18"];

fn answer(method: &str, params: &Value) -> Value {
    match method {
        "initialize" => {
            let asked = params["protocolVersion"].as_str().unwrap_or_default();
            if !KNOWN.contains(&asked) {
                return Value::Null;
            }
            json!({ "protocolVersion": asked, "serverInfo": {} })
        }
        "server/discover" => json!({
            "resultType": "complete", "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private",
        }),
        _ => Value::Null,
    }
}
