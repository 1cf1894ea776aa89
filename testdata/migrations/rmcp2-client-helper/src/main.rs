//! A client that starts its server in a helper, offers an old revision and prints who answered.

use std::error::Error;

use rmcp::model::{
    CallToolRequestParams, ClientCapabilities, ClientInfo, Implementation, ProtocolVersion,
};
use rmcp::transport::TokioChildProcess;
use rmcp::ServiceExt;

fn start(words: &[String]) -> std::io::Result<TokioChildProcess> {
    let mut command = tokio::process::Command::new(&words[0]);
    command.args(&words[1..]);
    TokioChildProcess::new(command)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let identity = Implementation::new("greeter", "1.0.0");
    let me = ClientInfo::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::V_2025_06_18);
    let client = me.serve(start(&words)?).await?;
    if let Some(peer) = client.peer_info() {
        eprintln!("connected to {}", peer.server_info.name);
    }
    for tool in client.list_all_tools().await? {
        let arguments = rmcp::object!({ "name": "Ada" });
        let call = CallToolRequestParams::new(tool.name).with_arguments(arguments);
        let result = client.call_tool(call).await?;
        for text in result.content.iter().filter_map(|block| block.as_text()) {
            println!("{}", text.text);
        }
    }
    client.cancel().await?;
    Ok(())
}
