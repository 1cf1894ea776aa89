//@ rust-mcp-schema = { version = "2", features = ["2025_06_18"] } #~ error
pub use rust_mcp_schema::Tool;
