//@ rmcp = "=3.17.1"
struct Registry {
    entries: std::collections::HashMap<String, Tool>,
}

impl rmcp::ServerHandler for Registry {
    async fn list_tools(&self, _: Page, _: Context) -> Reply {
        let mut tools: Vec<_> = self.entries.values().cloned().collect();
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        reply(tools)
    }
}
