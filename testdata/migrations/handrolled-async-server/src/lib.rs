//! Defines words. Each request gets a task, and one more task does all the writing.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{RwLock, mpsc};

struct State {
    name: String,
    words: RwLock<HashMap<String, String>>,
    ready: AtomicBool,
}

impl State {
    fn is_ready(&self) -> bool {
        self.ready.load(Ordering::SeqCst)
    }
}

pub async fn serve(
    name: &str,
    input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin + Send + 'static,
) -> std::io::Result<()> {
    let words = [
        ("crate", "A unit of compilation"),
        ("trait", "An interface"),
        ("slice", "A view"),
        ("macro", "Code that writes code"),
    ];
    let words = words.map(|(word, meaning)| (word.to_owned(), meaning.to_owned()));
    let state = Arc::new(State {
        name: name.to_owned(),
        words: RwLock::new(words.into()),
        ready: AtomicBool::new(false),
    });
    let (replies, mut queue) = mpsc::unbounded_channel::<Value>();
    let writer = tokio::spawn(async move {
        while let Some(reply) = queue.recv().await {
            let mut bytes = serde_json::to_vec(&reply)?;
            bytes.push(b'\n');
            output.write_all(&bytes).await?;
            output.flush().await?;
        }
        Ok(())
    });

    let mut lines = BufReader::new(input).lines();
    while let Some(line) = lines.next_line().await? {
        let (state, replies) = (state.clone(), replies.clone());
        tokio::spawn(async move {
            if let Some(reply) = answer(&state, &line).await {
                let _ = replies.send(reply);
            }
        });
    }
    drop(replies);
    writer.await?
}

async fn answer(state: &State, text: &str) -> Option<Value> {
    let message: Value = serde_json::from_str(text).ok()?;
    let (id, method) = (message.get("id")?, message["method"].as_str()?);
    let fail = |code: i32, why: &str| json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": why } });
    if method != "initialize" && !state.is_ready() {
        return Some(fail(-32600, "initialize first"));
    }
    let result = if method == "initialize" {
        state.ready.store(true, Ordering::SeqCst);
        let version = message["params"]["protocolVersion"]
            .as_str()
            .unwrap_or("2025-03-26");
        json!({
            "protocolVersion": version,
            "capabilities": { "tools": {} },
            "serverInfo": { "name": state.name, "version": "1.0.0" },
        })
    } else if method == "ping" {
        json!({})
    } else if method == "tools/list" {
        let mut tools = Vec::new();
        for word in state.words.read().await.keys() {
            tools.push(json!({ "name": word, "inputSchema": { "type": "object" } }));
        }
        json!({ "tools": tools })
    } else if method == "tools/call" {
        let words = state.words.read().await;
        json!({ "content": [{ "type": "text", "text": words.get(message["params"]["name"].as_str()?) }] })
    } else {
        return Some(fail(-32601, "no such method"));
    };
    Some(json!({ "jsonrpc": "2.0", "id": id, "result": result }))
}
