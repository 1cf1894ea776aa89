//@ rmcp = "=3.17.1"
use rmcp::{ServerHandler, model::ServerCapabilities};

impl ServerHandler for Farm {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tasks().build())
    }
}
