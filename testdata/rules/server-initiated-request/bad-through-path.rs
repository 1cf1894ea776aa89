//@ rmcp = "=3.17.1"
use rmcp::{Peer, RoleServer, ServerHandler, service::RequestContext};

impl ServerHandler for Shredder {
    async fn call_tool(&self, _: Call, context: RequestContext<RoleServer>) -> Reply {
        reply(Peer::elicit::<Consent>(&context.peer, "Shred?").await) //~ error
    }
}
