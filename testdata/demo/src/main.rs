//! A notebook served over stdio, written for MCP 2025-06-18.

use serde_json::{json, Value};
use std::collections::HashMap;
use std::io::{self, BufRead, Write};

type Tools = HashMap<&'static str, &'static str>;

fn answer(tools: &Tools, method: &str, params: &Value) -> Result<Value, Value> {
    match method {
        "initialize" => Ok(json!({
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {}, "logging": {} },
            "serverInfo": { "name": "notebook", "version": "0.1.0" }
        })),
        "tools/list" => {
            let listed: Vec<Value> = tools.keys().map(|name| describe(name)).collect();
            Ok(json!({ "tools": listed }))
        }
        "tools/call" => match params["name"].as_str().and_then(|name| tools.get(name)) {
            Some(note) => Ok(json!({ "content": [{ "type": "text", "text": note }] })),
            None => Err(json!({ "code": -32602, "message": "no such tool" })),
        },
        _ => Err(json!({ "code": -32601, "message": "no such method" })),
    }
}

fn describe(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object" } })
}

fn main() -> io::Result<()> {
    let tools = Tools::from([("today", "Water the fern"), ("tomorrow", "Buy tea")]);
    let mut stdout = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else {
            continue;
        };
        let method = request["method"].as_str().unwrap_or_default();
        let response = match answer(&tools, method, &request["params"]) {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
        };
        writeln!(stdout, "{response}")?;
    }
    Ok(())
}
