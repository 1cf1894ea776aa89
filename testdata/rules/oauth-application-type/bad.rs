fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

async fn register(http: &reqwest::Client, endpoint: &str, callback: &str) {
    http.post(endpoint).json(&json!({ "redirect_uris": [callback] })).send().await; //~ error
}
