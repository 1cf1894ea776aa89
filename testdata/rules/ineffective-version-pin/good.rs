//@ rmcp = "=3.17.1"
use rmcp::{ServerHandler, model::*};

impl ServerHandler for Almanac {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(&[ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2026_07_28])
    }
}
