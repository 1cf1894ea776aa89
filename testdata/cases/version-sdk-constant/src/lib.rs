use rust_mcp_sdk::schema::*;

pub fn details(server_info: Implementation) -> InitializeResult {
    InitializeResult {
        server_info,
        capabilities: ServerCapabilities::default(),
        instructions: None,
        meta: None,
        protocol_version: ProtocolVersion::V2025_06_18.into(),
    }
}
