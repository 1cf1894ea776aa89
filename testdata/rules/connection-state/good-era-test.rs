//@ rmcp = "=3.17.1"
struct Relay;
impl rmcp::ServerHandler for Relay {}

fn takes_pushes(peer: &rmcp::Peer<rmcp::RoleServer>) -> bool {
    peer.peer_info().is_some_and(|info| info.protocol_version.has_initialize())
}
