pub struct Remote {
    client: reqwest::Client,
    endpoint: String,
    session: String,
}

impl Remote {
    pub async fn events(&self) -> reqwest::Result<reqwest::Response> {
        self.client
            .get(&self.endpoint)
            .header("accept", "text/event-stream")
            .header("mcp-session-id", &self.session)
            .send()
            .await
    }

    pub async fn close(self) -> reqwest::Result<()> {
        self.client
            .delete(&self.endpoint)
            .header("mcp-session-id", &self.session)
            .send()
            .await
            .map(drop)
    }
}
