use serde_json::{json, Deserializer, Value};

fn answer(method: &str) -> Value {
    match method {
        "initialize" => json!({ "protocolVersion": "2024-11-05", "capabilities": { "tools": {} }, "serverInfo": { "name": "demo", "version": "1" } }),
        "tools/list" => json!({ "tools": [{ "name": "echo", "inputSchema": { "type": "object" } }] }),
        "tools/call" => json!({ "content": [{ "type": "text", "text": "echo" }] }),
        _ => json!({}),
    }
}

fn main() -> serde_json::Result<()> {
    let requests = Deserializer::from_reader(std::io::stdin().lock()).into_iter::<Value>();
    for request in requests {
        let request = request?;
        if let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) {
            println!("{}", json!({ "jsonrpc": "2.0", "id": id, "result": answer(method) }));
        }
    }
    Ok(())
}
