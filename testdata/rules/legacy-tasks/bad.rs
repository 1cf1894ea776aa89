//@ rmcp = "=2.2.0"
use rmcp::{ServerHandler, model::ServerCapabilities};

#[rmcp::task_handler] //~ error
impl ServerHandler for Farm {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_tasks().build()) //~ error
    }
}
