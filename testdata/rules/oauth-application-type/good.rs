fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

async fn register(http: &reqwest::Client, endpoint: &str, callback: &str) {
    let body = json!({ "redirect_uris": [callback], "application_type": "native" });
    http.post(endpoint).json(&body).send().await; //~ warning dynamic-client-registration
}
