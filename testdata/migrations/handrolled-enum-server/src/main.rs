//! Adds numbers. Methods are an enum, handlers print their own replies, and the handshake happens once.

use serde::Deserialize;
use serde_json::{json, Value};

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    #[serde(flatten)]
    call: Method,
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params")]
enum Method {
    #[serde(rename = "initialize")]
    Initialize {},
    #[serde(rename = "notifications/initialized")]
    Initialized,
    #[serde(rename = "ping")]
    Ping,
    #[serde(rename = "tools/list")]
    ListTools,
    #[serde(rename = "tools/call")]
    CallTool(ToolCall),
}

#[derive(Deserialize)]
struct ToolCall {
    arguments: Terms,
}

#[derive(Deserialize)]
struct Terms {
    a: i64,
    b: i64,
}

#[derive(PartialEq)]
enum Phase {
    New,
    Open,
}

fn succeed(id: Option<Value>, result: Value) {
    println!(
        "{}",
        json!({ "jsonrpc": "2.0", "id": id, "result": result })
    );
}

fn fail(id: Option<Value>, why: &str) {
    let error = json!({ "code": -32600, "message": why });
    println!(r#"{{"jsonrpc":"2.0","id":{},"error":{error}}}"#, json!(id));
}

fn handle(phase: &mut Phase, Message { id, call }: Message) {
    match call {
        Method::Initialize {} => {
            if *phase != Phase::New {
                return fail(id, "already initialized");
            }
            *phase = Phase::Open;
            let about = json!({ "name": "adder", "version": "2.1.0" });
            succeed(
                id,
                json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} }, "serverInfo": about }),
            );
        }
        Method::Initialized => {}
        Method::Ping => succeed(id, json!({})),
        Method::ListTools if *phase == Phase::Open => {
            succeed(
                id,
                json!({ "tools": [{ "name": "add", "inputSchema": { "type": "object" } }] }),
            );
        }
        Method::CallTool(ToolCall { arguments }) if matches!(phase, Phase::Open) => {
            let sum = arguments.a + arguments.b;
            succeed(
                id,
                json!({ "content": [{ "type": "text", "text": sum.to_string() }] }),
            );
        }
        _ => fail(id, "not initialized"),
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "--version") {
        println!("{}", env!("CARGO_PKG_VERSION"));
        return;
    }
    let mut state = Phase::New;
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(message) => handle(&mut state, message),
            Err(error) => eprintln!("unreadable message: {error}"),
        }
    }
}
