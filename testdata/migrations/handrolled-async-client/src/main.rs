//! Calls a server's `greet` tool on tokio. A task reads the replies.

use serde_json::{Value, json};
use std::process::Stdio;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, Command},
    sync::mpsc,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Debug)]
struct Session {
    child: Child,
    stdin: ChildStdin,
    replies: mpsc::Receiver<Value>,
}

impl Session {
    fn start(program: &str, args: &[String]) -> Result<Self> {
        let mut child = Command::new(program)
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let mut log = child.stderr.take().unwrap();
        tokio::spawn(async move { tokio::io::copy(&mut log, &mut tokio::io::sink()).await });
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, replies) = mpsc::channel(8);
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                if let Ok(reply) = serde_json::from_str(&line) {
                    let _ = sender.send(reply).await;
                }
            }
        });
        let stdin = child.stdin.take().unwrap();
        Ok(Self {
            child,
            stdin,
            replies,
        })
    }

    async fn send(&mut self, message: Value) -> Result<()> {
        Ok(self
            .stdin
            .write_all(format!("{message}\n").as_bytes())
            .await?)
    }

    async fn call(&mut self, id: u32, method: &str, params: Value) -> Result<Value> {
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
            .await?;
        let reply = self.replies.recv().await.ok_or("the server is gone")?;
        Ok(reply
            .get("result")
            .ok_or_else(|| reply.to_string())?
            .clone())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().collect();
    let mut session = Session::start(&args[1], &args[2..])?;
    let me = json!({ "name": "greet", "version": "0.1.0" });
    let opening = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me });
    session.call(1, "initialize", opening).await?;
    session
        .send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
        .await?;

    session.call(2, "tools/list", json!({})).await?;
    let greeting = json!({ "name": "greet", "arguments": { "name": "Ada" } });
    let result = session.call(3, "tools/call", greeting).await?;
    println!(
        "{}",
        result["content"][0]["text"].as_str().ok_or("no text")?
    );

    drop(session.stdin);
    session.child.wait().await?;
    Ok(())
}
