use serde_json::{json, Value};

fn main() {
    let mut capabilities = Value::Null;
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).unwrap_or_default();
        let result = match request["method"].as_str().unwrap_or_default() {
            "initialize" => {
                capabilities = request["params"]["capabilities"].clone();
                json!({ "serverInfo": { "name": "demo" } })
            }
            "tools/call" => json!({ "content": [], "isError": capabilities["experimental"].is_null() }), // declined: relies on what the handshake stored
            _ => json!({}),
        };
        println!("{}", json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
    }
}
