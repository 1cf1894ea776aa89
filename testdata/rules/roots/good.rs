//@ rmcp = "=3.17.1"
struct Certificates;
impl rmcp::ServerHandler for Certificates {}

fn describe(store: &Store) -> Value {
    json!({ "roots": store.list_roots(), "settings": { "roots": { "enabled": true } } })
}
