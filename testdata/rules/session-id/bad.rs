const SESSION: &str = concat!("Mcp-", "Session-Id");

fn caller(headers: &http::HeaderMap) -> Option<&http::HeaderValue> {
    headers.get(SESSION) //~ error
}

fn stamp(headers: &mut http::HeaderMap, id: http::HeaderValue) {
    headers.insert(r"mcp-session-id", id); //~ error
    headers.insert("Access-Control-Expose-Headers", "Date, MCP-Session-ID".parse().unwrap()); //~ error
}

fn by_socket(id: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nMcp-Session-Id: {id}\r\n\r\n") //~ error
}
