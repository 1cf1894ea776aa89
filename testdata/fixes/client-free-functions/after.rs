mod era;

use serde_json::{json, Value};
use std::io::{BufRead, BufReader, Write};
use std::process::{self, Stdio};

use era::ChildStdin;

const LEGACY_PROTOCOL_VERSION: &str = "2025-03-26";

fn request(input: &mut ChildStdin, output: &mut impl BufRead, method: &str, params: Value) -> Value {
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).unwrap();
    let mut line = String::new();
    output.read_line(&mut line).unwrap();
    serde_json::from_str::<Value>(&line).unwrap()["result"].take()
}

fn main() {
    let mut args = std::env::args().skip(1);
    let mut server = era::spawn(process::Command::new(args.next().unwrap())
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        // Its log goes to ours.
        )
        .expect("the server starts");
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let me = json!({ "name": "demo", "version": "1" });
    request(&mut input, &mut output, "initialize", json!({ "protocolVersion": LEGACY_PROTOCOL_VERSION, "capabilities": {}, "clientInfo": me }));
    input.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n").unwrap();
    request(&mut input, &mut output, "tools/list", json!({}));
    let result = request(&mut input, &mut output, "tools/call", json!({ "name": "greet", "arguments": { "name": "Ada" } }));
    println!("{}", result["content"][0]["text"].as_str().unwrap());
    drop(input);
    server.wait().unwrap();
}
