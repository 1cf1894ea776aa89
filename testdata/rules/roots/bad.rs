fn hello(link: &Link) {
    link.request("tools/list", json!({ "capabilities": { "roots": {} } })); //~ warning
}

fn on_request(method: &str) -> Value {
    if method == "roots/list" { folders() } else { Value::Null } //~ warning
}
