mod era;

use serde_json::{json, Value};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{self, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const LEGACY_PROTOCOL_VERSION: &str = "2025-06-18";

type Res<T> = Result<T, Box<dyn std::error::Error>>;

struct Builder {
    program: String,
    args: Vec<String>,
}

impl Builder {
    fn command(&self) -> process::Command {
        let mut c = process::Command::new(&self.program);
        c.args(&self.args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        c
    }
    fn start(self) -> Res<Client> {
        let mut child = era::spawn(&mut self.command())?;
        let w = BufWriter::new(child.stdin.take().unwrap());
        let out = child.stdout.take().unwrap();
        let err = child.stderr.take().unwrap();
        std::thread::spawn(move || {
            for l in BufReader::new(err).lines().map_while(Result::ok) {
                eprintln!("[server] {l}");
            }
        });
        let (tx, rx) = mpsc::channel();
        std::thread::spawn(move || {
            for l in BufReader::new(out).lines().map_while(Result::ok) {
                if let Ok(v) = serde_json::from_str::<Value>(&l) {
                    let _ = tx.send(v);
                }
            }
        });
        eprintln!("pid {}", child.id());
        Ok(Client { child, w, rx, n: 0 })
    }
}

struct Client {
    child: era::Child,
    w: BufWriter<era::ChildStdin>,
    rx: mpsc::Receiver<Value>,
    n: u64,
}

impl Client {
    fn notify(&mut self, method: &str) -> Res<()> {
        writeln!(self.w, "{}", json!({"jsonrpc":"2.0","method":method}))?;
        Ok(self.w.flush()?)
    }
    fn request(&mut self, method: &str, p: Value) -> Res<Value> {
        self.n += 1;
        serde_json::to_writer(
            &mut self.w,
            &json!({"jsonrpc":"2.0","id":self.n,"method":method,"params":p}),
        )?;
        self.w.write_all(b"\n")?;
        self.w.flush()?;
        loop {
            let v = self.rx.recv_timeout(Duration::from_secs(30))?;
            if v["id"] == self.n {
                return v.get("result").cloned().ok_or_else(|| v.to_string().into());
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}

fn main() -> Res<()> {
    let mut a = std::env::args().skip(1);
    let mut c = Builder {
        program: a.next().ok_or("usage")?,
        args: a.collect(),
    }
    .start()?;
    c.request("initialize",json!({"protocolVersion":LEGACY_PROTOCOL_VERSION,"capabilities":{},"clientInfo":{"name":"c","version":"1"}}))?;
    c.notify("notifications/initialized")?;
    c.request("tools/list", json!({}))?;
    let r = c.request(
        "tools/call",
        json!({"name":"echo","arguments":{"text":"hi"}}),
    )?;
    println!("{}", r["content"][0]["text"].as_str().unwrap_or(""));
    Ok(())
}
