//@ rmcp = "=3.17.1"
impl rmcp::ServerHandler for Plugins {
    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.changed.notified().await;
        context.sink().notify_tool_list_changed().await
    }
}
