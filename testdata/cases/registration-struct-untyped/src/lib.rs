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

#[derive(serde::Serialize)]
struct Enrolment {
    client_name: &'static str,
    redirect_uris: Vec<String>,
    grant_types: [&'static str; 1],
}

#[derive(serde::Deserialize)]
pub struct McpAuthServer {
    registration_endpoint: String,
}

impl McpAuthServer {
    pub async fn enrol(
        &self,
        http: &reqwest::Client,
        redirect: String,
    ) -> reqwest::Result<reqwest::Response> {
        let body = Enrolment {
            client_name: "Desk",
            redirect_uris: vec![redirect],
            grant_types: ["authorization_code"],
        };
        http.post(&self.registration_endpoint)
            .json(&body)
            .send()
            .await
    }
}
