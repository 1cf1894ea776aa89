async fn listen(client: &reqwest::Client, url: &str, id: &str) {
    client.get(url).header("Accept", "text/event-stream").header("Mcp-Session-Id", id).send().await; //~ error
}

async fn leave(client: &reqwest::Client, url: &str, id: &str) {
    client.delete(url).header("Mcp-Session-Id", id).send().await; //~ error
}
