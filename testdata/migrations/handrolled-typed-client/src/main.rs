//! Calls a server's `greet` tool. Typed messages, and a transport in a module of its own.

mod client;
mod transport;

use anyhow::{ensure, Result};

fn main() -> Result<()> {
    let command: Vec<String> = std::env::args().skip(1).collect();
    let mut client = client::Client::connect(transport::Process::start(&command)?)?;
    ensure!(client.tool_names()?.iter().any(|name| name == "greet"));
    println!(
        "{}",
        client.call("greet", serde_json::json!({ "name": "Ada" }))?
    );
    Ok(())
}
