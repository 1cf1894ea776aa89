use serde_json::{json, Value};

pub async fn issuer_of(http: &reqwest::Client, mcp_origin: &str) -> anyhow::Result<String> {
    let doc: serde_json::Value = http
        .get(format!(
            "{mcp_origin}/.well-known/oauth-protected-resource/mcp"
        ))
        .send()
        .await?
        .json()
        .await?;
    Ok(doc["authorization_servers"][0]
        .as_str()
        .unwrap_or_default()
        .to_owned())
}

pub async fn enrol_mcp_client(
    http: &reqwest::Client,
    metadata: &Value,
    redirect: &str,
) -> reqwest::Result<Value> {
    http.post(metadata["registration_endpoint"].as_str().unwrap_or_default()).json(&json!({ "client_name": "Desk", "redirect_uris": [redirect], "token_endpoint_auth_method": "none" })).send().await?.json().await
}
