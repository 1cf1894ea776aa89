const CHANGED: &str = "notifications/roots/list_changed";

fn moved(link: &Link) {
    link.send(json!({ "jsonrpc": "2.0", "method": CHANGED })); //~ error
}
