fn list(link: &Link) {
    link.request("tools/list", json!({}));
}

async fn enrol(http: &reqwest::Client, metadata: &Metadata, callback: &str) {
    let body = json!({ "redirect_uris": [callback], "application_type": "native" });
    http.post(&metadata.registration_endpoint).json(&body).send().await; //~ warning
}
