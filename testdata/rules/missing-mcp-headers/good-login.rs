//@ rmcp = "=3.17.1"
struct Shop;
impl rmcp::ServerHandler for Shop {}

fn oauth_metadata_headers(headers: &mut HeaderMap) {
    headers.insert(ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static("mcp-protocol-version"));
}
