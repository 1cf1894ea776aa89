#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    result_type: Complete,
    tools: Vec<Tool>,
    ttl_ms: u64,
    cache_scope: Scope,
}

fn answer(method: &str) -> Value {
    match method {
        "server/discover" => json!({ "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private" }),
        "tools/list" => json!(Listing { tools: Vec::new(), ..Default::default() }),
        _ => Value::Null,
    }
}
