use mcp::model::{ProtocolVersion, ServerCapabilities, ServerConfig};
const SPOKEN: ProtocolVersion = ProtocolVersion::V_2025_03_26;

pub struct Ledger;

impl mcp::ServerHandler for Ledger {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_protocol_version(SPOKEN)
    }
}
