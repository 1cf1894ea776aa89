//! Starts an MCP server of either era.
//!
//! [`spawn`] probes the server with `server/discover`. If it speaks 2026-07-28 ("modern"), its
//! pipes translate each message. Otherwise they change nothing, and the handshake runs as ever.

use serde_json::{json, Value};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::{Deref, DerefMut};
use std::process::{self, Command};
use std::sync::{mpsc, Arc, OnceLock};
use std::time::Duration;

//@ shared
/// Like `Command::spawn`. Standard input and output must be piped.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut process = command.spawn()?;
    let era = Era::of(&probe(&mut process).unwrap_or_default());
    if !era.as_ref().is_ok_and(|era| era.is_modern) {
        // Some legacy servers give up after a first message that is not `initialize`.
        let _ = process.kill();
        process.wait()?;
    }
    let era = era?;
    if !era.is_modern {
        process = command.spawn()?;
    }
    Ok(Child {
        stdin: process.stdin.take().map(|pipe| ChildStdin {
            pipe,
            era: era.clone(),
            line: Vec::new(),
        }),
        stdout: process.stdout.take().map(|pipe| ChildStdout {
            pipe: BufReader::new(pipe),
            era,
            line: VecDeque::new(),
        }),
        //@ if stderr wait_with_output
        stderr: process.stderr.take(),
        //@ end
        process,
    })
}

/// The reply to `server/discover`, unless the server exits or stays silent.
fn probe(process: &mut process::Child) -> Option<Value> {
    writeln!(process.stdin.as_mut()?, "{}", probe_request()).ok()?;
    let mut stdout = process.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    // A thread does the reading, so that the wait can time out.
    std::thread::spawn(move || {
        let mut lines = BufReader::new(&mut stdout).lines().map_while(Result::ok);
        let reply = lines.find_map(|line| probe_reply(&line));
        sender.send((reply, stdout))
    });
    let (reply, stdout) = receiver.recv_timeout(PROBE_TIMEOUT).ok()?;
    process.stdout = Some(stdout);
    reply
}

/// The server's process, with pipes that suit its era.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    //@ if stderr wait_with_output
    pub stderr: Option<process::ChildStderr>,
    //@ end
    process: process::Child,
}
//@ if wait

impl Child {
    /// Closes standard input first, as the process's own `wait` would.
    pub fn wait(&mut self) -> io::Result<process::ExitStatus> {
        self.stdin = None;
        self.process.wait()
    }
}
//@ end
//@ if wait_with_output

impl Child {
    /// Like the process's own, with standard output translated.
    pub fn wait_with_output(mut self) -> io::Result<process::Output> {
        drop(self.stdin);
        self.process.stderr = self.stderr;
        let process = self.process;
        let waiter = std::thread::spawn(move || process.wait_with_output());
        let mut stdout = Vec::new();
        if let Some(mut pipe) = self.stdout {
            pipe.read_to_end(&mut stdout)?;
        }
        let output = waiter.join().expect("waiting does not panic")?;
        Ok(process::Output { stdout, ..output })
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

#[derive(Debug)]
pub struct ChildStdin {
    pipe: process::ChildStdin,
    era: Era,
    line: Vec<u8>,
}

impl Write for ChildStdin {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(part);
            if part.ends_with(b"\n") {
                let line = self.era.outgoing(std::mem::take(&mut self.line));
                self.pipe.write_all(&line)?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pipe.flush()
    }
}

#[derive(Debug)]
pub struct ChildStdout {
    pipe: BufReader<process::ChildStdout>,
    era: Era,
    line: VecDeque<u8>,
}

impl Read for ChildStdout {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.is_empty() {
            let mut line = Vec::new();
            self.pipe.read_until(b'\n', &mut line)?;
            self.line = self.era.incoming(line).into();
        }
        self.line.read(buffer)
    }
}
