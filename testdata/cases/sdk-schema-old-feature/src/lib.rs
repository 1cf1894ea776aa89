pub fn parse_tool(text: &str) -> Option<rust_mcp_schema::Tool> {
    serde_json::from_str(text).ok()
}
