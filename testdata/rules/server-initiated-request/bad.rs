//@ rmcp = "=3.17.1"
use rmcp::{Peer, RoleServer, ServerHandler, service::RequestContext};

struct Shredder;
impl ServerHandler for Shredder {}

async fn confirm(peer: Peer<RoleServer>) {
    peer.elicit::<Consent>("Shred?").await; //~ error
}

async fn confirm_if_legacy(context: RequestContext<RoleServer>) {
    if context.protocol_version().is_none() {
        context.peer.elicit::<Consent>("Shred?").await; //~ note
    }
}
