use base64::{engine::general_purpose::URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};
use std::collections::HashMap;

pub struct McpLogin {
    issuer: String,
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

pub fn new_verifier() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

impl McpLogin {
    pub fn url(&self, endpoint: &str) -> anyhow::Result<url::Url> {
        let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&self.verifier));
        Ok(url::Url::parse_with_params(
            endpoint,
            [
                ("response_type", "code"),
                ("client_id", &self.client_id),
                ("state", &self.state),
                ("resource", &self.mcp_url),
                ("code_challenge", &challenge),
                ("code_challenge_method", "S256"),
            ],
        )?)
    }

    fn is_ours(&self, query: &HashMap<String, String>) -> bool {
        query.get("state") == Some(&self.state) && query.get("iss") == Some(&self.issuer)
    }

    pub async fn finish(
        &self,
        http: &reqwest::Client,
        query: &HashMap<String, String>,
    ) -> anyhow::Result<reqwest::Response> {
        anyhow::ensure!(self.is_ours(query), "foreign callback");
        Ok(http
            .post(&self.token_endpoint)
            .form(&[
                ("grant_type", "authorization_code"),
                ("code", &query["code"]),
                ("code_verifier", &self.verifier),
                ("resource", &self.mcp_url),
            ])
            .send()
            .await?)
    }
}
