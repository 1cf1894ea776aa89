#[path = "eras/v2025.rs"]
mod legacy;

#[path = "eras/v2026.rs"]
mod modern;

pub fn route(msg: &serde_json::Value) -> serde_json::Value {
    if msg["params"]["_meta"]
        .get("io.modelcontextprotocol/protocolVersion")
        .is_some()
    {
        modern::handle(msg)
    } else {
        legacy::handle(msg)
    }
}
