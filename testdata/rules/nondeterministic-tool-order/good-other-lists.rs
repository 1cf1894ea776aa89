//@ rmcp = "=3.17.1"
struct Ports {
    open: std::collections::HashMap<String, Port>,
}

impl Ports {
    fn list_all(&self) -> Vec<Port> {
        self.open.values().cloned().collect()
    }
}

impl rmcp::ServerHandler for Ports {
    async fn list_tools(&self, _: Page, _: Context) -> Reply {
        reply(Self::tool_router().list_all())
    }
}
