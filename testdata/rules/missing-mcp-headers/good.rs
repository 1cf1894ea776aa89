//@ rmcp = "=3.17.1"
struct Shop;
impl rmcp::ServerHandler for Shop {}

fn cors() -> CorsLayer {
    CorsLayer::new().allow_headers(["mcp-protocol-version", "mcp-method", "mcp-name"])
}

async fn order(http: &reqwest::Client, url: &str) {
    http.post(url).json(&json!({ "item": "tea" })).send().await;
}
