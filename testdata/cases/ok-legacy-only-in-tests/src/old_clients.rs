pub fn hello() -> serde_json::Value {
    serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": { "protocolVersion": "2024-11-05", "capabilities": {} } })
}

#[test]
fn handshake_is_refused() {
    assert!(crate::handle(&hello())["error"].is_object());
}
