//! Starts the server that its arguments name, and calls each of its tools.

use rmcp::model::{CallToolRequestParams, ClientInfo};
use rmcp::transport::TokioChildProcess;
use rmcp::ServiceExt;
use tokio::process::Command;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let mut command = Command::new(arguments.next().ok_or("name a server")?);
    command.args(arguments);
    let transport = TokioChildProcess::new(command)?;
    let client = ClientInfo::default().serve(transport).await?;
    eprintln!("connected to {:?}", client.peer_info());

    for tool in client.list_all_tools().await? {
        let result = client
            .peer()
            .call_tool(CallToolRequestParams::new(tool.name).with_arguments(Default::default()))
            .await?;
        for block in result.content.iter().filter_map(|block| block.as_text()) {
            println!("{}", block.text);
        }
    }
    client.cancel().await?;
    Ok(())
}
