use rmcp::{model::*, service::RequestContext, ErrorData, RoleServer, ServerHandler};

pub struct Stub;

impl ServerHandler for Stub {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_prompts().build())
    }
}
