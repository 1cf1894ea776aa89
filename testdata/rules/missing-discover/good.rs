//@ rmcp = "=3.17.1"
struct Abacus;
impl rmcp::ServerHandler for Abacus {}

/// Middleware looks at methods, but the SDK answers them.
fn authorize(method: &str, user: &User) {
    match method {
        "tools/list" => user.require("read"),
        "tools/call" => user.require("write"),
        _ => {}
    }
}
