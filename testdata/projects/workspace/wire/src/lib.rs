pub mod headers {
    pub const CALLER: &str = "Mcp-Session-Id";
}

pub use headers::CALLER as WHO;
