use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

const LEGACY_REVISION: &str = "2025-11-25";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub struct Client<F> {
    exchange: F,
    modern: bool,
    id: u64,
}

impl<F: FnMut(Value) -> Value> Client<F> {
    fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.modern {
            params["_meta"] = meta();
        }
        self.id += 1;
        (self.exchange)(
            json!({ "jsonrpc": "2.0", "id": self.id, "method": method, "params": params }),
        )
    }

    pub fn connect(&mut self) -> Result<(), Value> {
        self.modern = true;
        let probe = self.request("server/discover", json!({}));
        match probe["error"]["code"].as_i64() {
            None => Ok(()),
            Some(-32022 | -32021 | -32020) => Err(probe),
            Some(_) => {
                self.modern = false;
                self.request("initialize", json!({ "protocolVersion": LEGACY_REVISION, "capabilities": {}, "clientInfo": { "name": "desk", "version": "1" } }));
                Ok(())
            }
        }
    }

    pub fn tools(&mut self) -> Value {
        self.request("tools/list", json!({}))
    }
}
