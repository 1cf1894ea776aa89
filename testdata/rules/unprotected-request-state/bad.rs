//@ rmcp = "=3.17.1"
impl rmcp::ServerHandler for Till {
    async fn call_tool(&self, call: CallToolRequestParams, _: Context) -> Reply {
        let Some(state) = call.request_state else { return self.start() }; //~ warning
        self.charge(serde_json::from_str(&state)?)
    }
}
