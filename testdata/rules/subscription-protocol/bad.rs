//@ rmcp = "=3.17.1"
impl rmcp::ServerHandler for Plugins {
    async fn call_tool(&self, call: Call, context: Context) -> Reply {
        context.peer.notify_tool_list_changed().await?; //~ error
        self.load(call)
    }
}
