//@ rmcp = { version = "=3.17.1", features = ["client-side-sse"] }
struct Catalogue;
impl rmcp::ServerHandler for Catalogue {}

fn is_address(key: &str) -> bool {
    key == "endpoint"
}
