//@ rmcp = "=2.2.0"
impl rmcp::ServerHandler for Feed {
    async fn subscribe(&self, request: Subscribe, _: Context) -> Reply { //~ error
        #[cfg(feature = "watch")]
        {
            self.watch(request).await
        }
        #[cfg(not(feature = "watch"))]
        {
            Err(ErrorData::method_not_found::<SubscribeRequestMethod>())
        }
    }
}
