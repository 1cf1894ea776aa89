//@ rmcp = "=3.17.1"
use rmcp::model::ClientCapabilities;

fn refusal() -> ErrorData {
    let required = ClientCapabilities { roots: Some(Default::default()), ..Default::default() };
    ErrorData::missing_required_client_capability(required)
}
