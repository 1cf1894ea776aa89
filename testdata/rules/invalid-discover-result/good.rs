#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Discovery {
    result_type: &'static str,
    supported_versions: Vec<String>,
    capabilities: Value,
    ttl_ms: u64,
    cache_scope: &'static str,
}

fn answer(method: &str, supported_versions: Vec<String>) -> Option<Discovery> {
    match method {
        "server/discover" => Some(Discovery {
            result_type: "complete",
            supported_versions,
            capabilities: json!({}),
            ttl_ms: 0,
            cache_scope: "private",
        }),
        _ => None,
    }
}
