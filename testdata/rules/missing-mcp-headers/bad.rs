async fn send(http: &reqwest::Client, url: &str, method: &str) {
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method });
    http.post(url).header("Accept", "application/json, text/event-stream").json(&body).send().await; //~ error
}

async fn run(http: &reqwest::Client, url: &str) {
    send(http, url, "server/discover").await;
}
