#[tokio::main]
async fn main() -> std::io::Result<()> {
    handrolled_async_server::serve("glossary", tokio::io::stdin(), tokio::io::stdout()).await
}
