#[cfg(unix)]
mod service {
    pub struct Daemon;

    #[async_trait::async_trait]
    impl rust_mcp_sdk::mcp_server::ServerHandler for Daemon {}
}
