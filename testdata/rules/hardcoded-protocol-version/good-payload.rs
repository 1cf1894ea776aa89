//@ rmcp = "=3.17.1"
struct Status;
impl rmcp::ServerHandler for Status {}

fn health() -> Value {
    json!({ "status": "ok", "protocol": "2026-07-28" })
}
