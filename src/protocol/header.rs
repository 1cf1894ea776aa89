//! HTTP header names. Compare them without regard to case.

pub const SESSION_ID: &str = "Mcp-Session-Id";
pub const LAST_EVENT_ID: &str = "Last-Event-ID";
pub const PROTOCOL_VERSION: &str = "MCP-Protocol-Version";
pub const METHOD: &str = "Mcp-Method";
pub const NAME: &str = "Mcp-Name";
pub const PARAM_PREFIX: &str = "Mcp-Param-";

pub const EVENT_STREAM: &str = "text/event-stream";
