//@ rmcp = "=3.17.1"
use rmcp::{ClientLifecycleMode, ClientServiceExt};

async fn run(transport: Pipe, call: Call) -> anyhow::Result<()> {
    let mode = ClientLifecycleMode::Discover { preferred_versions: Vec::new() };
    let service = ().serve_with_lifecycle(transport, mode).await?;
    service.call_tool(call).await?;
    Ok(())
}
