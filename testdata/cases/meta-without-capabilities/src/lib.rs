use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

pub struct Link<W> {
    out: W,
    next: u64,
}

impl<W: std::io::Write> Link<W> {
    fn request(&mut self, method: &str, mut params: Value) -> std::io::Result<()> {
        self.next += 1;
        params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": REVISION });
        writeln!(
            self.out,
            "{}",
            json!({ "jsonrpc": "2.0", "id": self.next, "method": method, "params": params })
        )
    }

    pub fn survey(&mut self) -> std::io::Result<()> {
        self.request("server/discover", json!({}))?;
        self.request("prompts/list", json!({}))
    }
}
