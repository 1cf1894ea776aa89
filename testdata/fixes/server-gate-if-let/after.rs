mod era;

use serde_json::{json, Value};
use std::io::{self, BufRead, Write};

const LEGACY_PROTOCOL_VERSION: &str = "2024-11-05";

#[derive(Default, Clone, Copy, PartialEq)]
enum Phase {
    #[default]
    Fresh,
    Running,
}

#[derive(Default)]
struct S {
    phase: Phase,
}

impl S {
    fn dispatch(&mut self, method: &str, params: &Value) -> Result<Value, String> {
        if method != "initialize" && !era::is_modern() {
            if let Phase::Fresh = self.phase {
                return Err("not initialized".into());
            }
        }
        match method {
            "initialize" => {
                if !era::is_modern() {
                    self.phase = Phase::Running;
                }
                Ok(
                    json!({"protocolVersion":LEGACY_PROTOCOL_VERSION,"capabilities":{"tools":{}},"serverInfo":{"name":"demo","version":"1"}}),
                )
            }
            "ping" => Ok(json!({})),
            "tools/list" => Ok(
                json!({"tools":[{"name":"echo","description":"Echo","inputSchema":{"type":"object"}}]}),
            ),
            "tools/call" => {
                Ok(json!({"content":[{"type":"text","text":params["arguments"]["text"]}]}))
            }
            _ => Err("unknown".to_string()),
        }
    }
}

fn main() -> io::Result<()> {
    let mut s = S::default();
    for line in io::stdin().lock().lines() {
        let req: Value = serde_json::from_str(&era::incoming(&line?))?;
        let Some(id) = req.get("id") else { continue };
        let r = match s.dispatch(req["method"].as_str().unwrap_or(""), &req["params"]) {
            Ok(v) => json!({"jsonrpc":"2.0","id":id,"result":v}),
            Err(e) => json!({"jsonrpc":"2.0","id":id,"error":{"code":-32600,"message":e}}),
        };
        writeln!(io::stdout(), "{}", era::outgoing(&r))?;
    }
    Ok(())
}
