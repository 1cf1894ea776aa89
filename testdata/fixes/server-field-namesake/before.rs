use serde_json::{json, Value};
use std::io::{self, BufRead, Write};

#[derive(Default)]
struct Peer {
    name: String,
}

struct Tool {
    name: String,
}

#[derive(Default)]
struct S {
    peer: Peer,
}

impl S {
    fn dispatch(&mut self, method: &str, params: &Value) -> Result<Value, String> {
        let tool = Tool {
            name: params["name"].as_str().unwrap_or("").into(),
        };
        if method == "tools/call" && tool.name.is_empty() {
            return Err(format!("no tool {}", tool.name));
        }
        match method {
            "initialize" => {
                self.peer.name = params["clientInfo"]["name"].to_string();
                eprintln!("{}", self.peer.name);
                Ok(
                    json!({"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"demo","version":"1"}}),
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
        let req: Value = serde_json::from_str(&line?)?;
        let Some(id) = req.get("id") else { continue };
        let r = match s.dispatch(req["method"].as_str().unwrap_or(""), &req["params"]) {
            Ok(v) => json!({"jsonrpc":"2.0","id":id,"result":v}),
            Err(e) => json!({"jsonrpc":"2.0","id":id,"error":{"code":-32600,"message":e}}),
        };
        writeln!(io::stdout(), "{r}")?;
    }
    Ok(())
}
