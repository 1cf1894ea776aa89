//@ rmcp = "=3.17.1"
struct Shop;
impl rmcp::ServerHandler for Shop {}

fn cors() -> CorsLayer {
    CorsLayer::new().allow_headers([CONTENT_TYPE, HeaderName::from_static("mcp-protocol-version")]) //~ error
}
