use std::collections::HashMap;

pub struct McpLogin {
    state: String,
    verifier: String,
    client_id: String,
    token_endpoint: String,
    mcp_url: String,
}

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

impl McpLogin {
    pub async fn finish(
        &self,
        http: &reqwest::Client,
        query: &HashMap<String, String>,
    ) -> anyhow::Result<reqwest::Response> {
        anyhow::ensure!(query.get("state") == Some(&self.state), "wrong state");
        Ok(http
            .post(&self.token_endpoint)
            .form(&[
                ("grant_type", "authorization_code"),
                ("code", &query["code"]),
                ("code_verifier", &self.verifier),
                ("client_id", &self.client_id),
                ("resource", &self.mcp_url),
            ])
            .send()
            .await?)
    }
}
