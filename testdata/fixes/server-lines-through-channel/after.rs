mod era;

use serde_json::{json, Value};
use std::io::{self, BufRead, Write};

const LEGACY_PROTOCOL_VERSION: &str = "2024-11-05";

fn handle(req: &Value) -> Option<Value> {
    let id = req.get("id")?;
    let params = &req["params"];
    let method = req["method"].as_str()?;
    let r = match method {
        "initialize" => Ok(
            json!({"protocolVersion":LEGACY_PROTOCOL_VERSION,"capabilities":{"tools":{}},"serverInfo":{"name":"demo","version":"1"}}),
        ),
        "ping" => Ok(json!({})),
        "tools/list" => Ok(
            json!({"tools":[{"name":"echo","description":"Echo","inputSchema":{"type":"object"}}]}),
        ),
        "tools/call" => Ok(json!({"content":[{"type":"text","text":params["arguments"]["text"]}]})),
        _ => Err("unknown".to_string()),
    };
    Some(match r {
        Ok(v) => json!({"jsonrpc":"2.0","id":id,"result":v}),
        Err(e) => json!({"jsonrpc":"2.0","id":id,"error":{"code":-32601,"message":e}}),
    })
}

#[allow(clippy::print_with_newline)]
fn main() {
    let (tx, rx) = std::sync::mpsc::channel::<String>();
    std::thread::spawn(move || {
        for l in io::stdin().lock().lines() {
            tx.send(l.unwrap()).unwrap();
        }
    });
    for line in rx {
        let req: Value = serde_json::from_str(&era::incoming(&line)).unwrap();
        if let Some(r) = handle(&req) {
            print!("{}\n", era::outgoing(&r));
            io::stdout().flush().unwrap();
        }
    }
}
