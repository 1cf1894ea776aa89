//@ rmcp = "=3.17.1"
use rmcp::service::{RequestContext, RunningService};
use rmcp::{RoleClient, RoleServer, ServerHandler};

struct Relay {
    backend: RunningService<RoleClient, ()>,
}

impl ServerHandler for Relay {
    async fn call_tool(&self, _: Call, context: RequestContext<RoleServer>) -> Reply {
        greet(context.client_info(), self.backend.peer_info())
    }
}
