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

pub fn mcp_login_url(endpoint: &str, client_id: &str, state: &str, mcp_url: &str) -> String {
    format!("{endpoint}?response_type=code&client_id={client_id}&state={state}&resource={mcp_url}")
}
