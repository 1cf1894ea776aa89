//@ rmcp = "=3.17.1"
use rmcp::model::ServerCapabilities;

fn capabilities() -> ServerCapabilities {
    ServerCapabilities::builder().enable_tools().enable_logging().build() //~ warning
}

async fn tell(context: &Context, entry: Entry) {
    context.peer.notify_logging_message(entry).await; //~ warning
}
