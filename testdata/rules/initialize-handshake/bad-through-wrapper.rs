fn request(name: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": name })
}

fn open() {
    request("initialize"); //~ error
    request("tools/list");
}
