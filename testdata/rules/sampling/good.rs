//@ rmcp = "=3.17.1"
struct Chat {
    api: discord::Channel,
}
impl rmcp::ServerHandler for Chat {}

async fn post(chat: &Chat, text: &str) {
    chat.api.create_message(text).await;
}
