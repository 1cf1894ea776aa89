mod era;

use serde_json::{json, Value};
use std::io::{self, Stdout, Write};
use std::sync::Mutex;

const LEGACY_PROTOCOL_VERSION: &str = "2024-11-05";

struct Server {
    out: Stdout,
    waiting: Mutex<bool>,
}

impl Server {
    fn mark_open(&self) {
        let mut waiting = self.waiting.lock().unwrap();
        *waiting = false;
    }

    fn dispatch(&self, method: &str) -> Value {
        match method {
            "initialize" => {
                self.mark_open();
                json!({ "protocolVersion": LEGACY_PROTOCOL_VERSION, "capabilities": { "tools": {} }, "serverInfo": { "name": "demo", "version": "1" } })
            }
            "notifications/initialized" => {
                self.mark_open();
                Value::Null
            }
            "tools/list" => json!({ "tools": [{ "name": "echo", "inputSchema": { "type": "object" } }] }),
            "tools/call" => json!({ "content": [{ "type": "text", "text": "echo" }] }),
            _ => json!({}),
        }
    }

    fn handle(&mut self, request: &Value) -> io::Result<()> {
        let (id, method) = (&request["id"], request["method"].as_str().unwrap_or_default());
        let reply = if method == "initialize" || !*self.waiting.lock().unwrap() || era::is_modern() {
            json!({ "jsonrpc": "2.0", "id": id, "result": self.dispatch(method) })
        } else {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32600, "message": "too early" } })
        };
        if id.is_null() {
            return Ok(());
        }
        self.out.write_all(era::outgoing(&(reply.to_string() + "\n")).as_bytes())
    }
}

fn main() -> io::Result<()> {
    let mut server = Server { out: io::stdout(), waiting: Mutex::new(true) };
    io::stdin().lines().try_for_each(|line| server.handle(&serde_json::from_str(&era::incoming(&line?))?))
}
