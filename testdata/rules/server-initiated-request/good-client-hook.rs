//@ rmcp = "=3.17.1"
impl rmcp::ClientHandler for Host {
    async fn create_elicitation(&self, params: Params, _: Context) -> Reply {
        self.dialog(json!({ "id": 0, "method": "elicitation/create", "params": params })).await
    }
}
