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

pub fn mcp_login_url(
    mut endpoint: url::Url,
    client_id: &str,
    verifier: &str,
    mcp_url: &str,
) -> url::Url {
    endpoint
        .query_pairs_mut()
        .append_pair("response_type", "code")
        .append_pair("client_id", client_id)
        .append_pair("resource", mcp_url)
        .append_pair("code_challenge", verifier)
        .append_pair("code_challenge_method", "plain");
    endpoint
}
