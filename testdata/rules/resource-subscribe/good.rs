//@ rmcp = "=3.17.1"
struct Feed {
    events: tokio::sync::broadcast::Sender<String>,
}

impl rmcp::ServerHandler for Feed {
    async fn subscribe(&self, _: SubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        Err(ErrorData::method_not_found::<SubscribeRequestMethod>())
    }
}

fn follow(feed: &Feed) {
    feed.events.subscribe();
}
