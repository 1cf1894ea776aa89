use serde_json::{json, Value};
use std::io::{BufRead, BufReader, Write};
use std::process::*;

type Res<T> = Result<T, Box<dyn std::error::Error>>;

struct Client {
    child: Child,
    out: BufReader<ChildStdout>,
    n: u64,
}

impl Client {
    fn put(&mut self, v: Value) -> Res<()> {
        let i = self.child.stdin.as_mut().ok_or("closed")?;
        writeln!(i, "{v}")?;
        Ok(())
    }
    fn notify(&mut self, method: &str) -> Res<()> {
        self.put(json!({"jsonrpc":"2.0","method":method}))
    }
    fn request(&mut self, method: &str, p: Value) -> Res<Value> {
        self.n += 1;
        self.put(json!({"jsonrpc":"2.0","id":self.n.to_string(),"method":method,"params":p}))?;
        let mut l = String::new();
        self.out.read_line(&mut l)?;
        let v: Value = serde_json::from_str(&l)?;
        if let Some(e) = v.get("error") {
            return Err(e.to_string().into());
        }
        Ok(v["result"].clone())
    }
}

fn main() -> Res<()> {
    let a: Vec<String> = std::env::args().skip(1).collect();
    let _ = Command::new("true").status();
    let mut child = Command::new(&a[0])
        .args(&a[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("spawn");
    let out = BufReader::new(child.stdout.take().unwrap());
    let mut c = Client { child, out, n: 0 };
    c.request("initialize",json!({"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"c","version":"1"}}))?;
    c.notify("notifications/initialized")?;
    c.request("tools/list", json!({}))?;
    let r = c.request(
        "tools/call",
        json!({"name":"echo","arguments":{"text":"hi"}}),
    )?;
    println!("{}", r["content"][0]["text"].as_str().unwrap_or(""));
    c.request("ping", json!({}))?;
    let o = c.child.wait_with_output()?;
    assert!(o.status.success());
    Ok(())
}
