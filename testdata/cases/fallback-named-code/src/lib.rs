use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

const LEGACY_REVISION: &str = "2025-11-25";
const METHOD_NOT_FOUND: i64 = -32601;

pub struct RpcError {
    pub code: i64,
}

pub trait Wire {
    fn request(&mut self, method: &str, params: Value) -> Result<Value, RpcError>;
}

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub fn open(wire: &mut impl Wire) -> Result<Value, RpcError> {
    match wire.request("server/discover", json!({ "_meta": meta() })) {
        Err(e) if e.code == METHOD_NOT_FOUND => handshake(wire),
        other => other,
    }
}

fn handshake(wire: &mut impl Wire) -> Result<Value, RpcError> {
    wire.request("initialize", json!({ "protocolVersion": LEGACY_REVISION, "capabilities": {}, "clientInfo": { "name": "desk", "version": "1" } }))
}
