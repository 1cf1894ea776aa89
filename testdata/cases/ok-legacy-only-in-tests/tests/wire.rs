#[test]
fn ping_is_refused() {
    let ping = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    assert!(ok_legacy_only_in_tests::handle(&ping)["error"].is_object());
}
