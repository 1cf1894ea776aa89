//! Starts an MCP server of either era.
//!
//! [`spawn`] probes the server with `server/discover`. If it speaks 2026-07-28 ("modern"), its
//! pipes translate each message. Otherwise they change nothing, and the handshake runs as ever.

use serde_json::{json, Value};
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{self, Command};

//@ shared
/// Like `Command::spawn`. Standard input and output must be piped.
pub async fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut process = command.spawn()?;
    let reply = tokio::time::timeout(PROBE_TIMEOUT, probe(&mut process)).await;
    let era = Era::of(&reply.ok().flatten().unwrap_or_default());
    if !era.as_ref().is_ok_and(|era| era.is_modern) {
        // Some legacy servers give up after a first message that is not `initialize`.
        let _ = process.kill().await;
    }
    let era = era?;
    if !era.is_modern {
        process = command.spawn()?;
    }
    let stdin = process.stdin.take().map(|pipe| {
        let ((near, far), era) = (tokio::io::duplex(PIPE_BYTES), era.clone());
        tokio::spawn(relay(far, pipe, move |line| era.outgoing(line)));
        near
    });
    let stdout = process.stdout.take().map(|pipe| {
        let (near, far) = tokio::io::duplex(PIPE_BYTES);
        tokio::spawn(relay(pipe, far, move |line| era.incoming(line)));
        near
    });
    Ok(Child {
        stdin,
        stdout,
        //@ if stderr
        stderr: process.stderr.take(),
        //@ end
        process,
    })
}

/// The reply to `server/discover`, unless the server exits.
async fn probe(process: &mut process::Child) -> Option<Value> {
    let request = format!("{}\n", probe_request());
    let stdin = process.stdin.as_mut()?;
    stdin.write_all(request.as_bytes()).await.ok()?;
    let mut lines = BufReader::new(process.stdout.as_mut()?).lines();
    loop {
        if let Some(reply) = probe_reply(&lines.next_line().await.ok()??) {
            return Some(reply);
        }
    }
}

/// Copies lines until either end closes.
async fn relay(
    from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    translate: impl Fn(Vec<u8>) -> Vec<u8>,
) -> io::Result<()> {
    let (mut from, mut line) = (BufReader::new(from), Vec::new());
    while from.read_until(b'\n', &mut line).await? > 0 {
        to.write_all(&translate(std::mem::take(&mut line))).await?;
    }
    Ok(())
}

const PIPE_BYTES: usize = 64 * 1024;

pub type ChildStdin = DuplexStream;
pub type ChildStdout = DuplexStream;

/// The server's process, with pipes that suit its era.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    //@ if stderr
    pub stderr: Option<process::ChildStderr>,
    //@ end
    process: process::Child,
}
//@ if wait

impl Child {
    /// Closes standard input first, as the process's own `wait` would.
    pub async fn wait(&mut self) -> io::Result<std::process::ExitStatus> {
        self.stdin = None;
        self.process.wait().await
    }
}
//@ end

impl Deref for Child {
    type Target = process::Child;

    fn deref(&self) -> &process::Child {
        &self.process
    }
}

impl DerefMut for Child {
    fn deref_mut(&mut self) -> &mut process::Child {
        &mut self.process
    }
}
