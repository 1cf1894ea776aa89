use rmcp::{
    model::*,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::TokioChildProcess,
};

pub async fn first_tool(child: TokioChildProcess) -> anyhow::Result<CallToolResult> {
    let client = ()
        .serve_with_lifecycle(
            child,
            ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: None,
            },
        )
        .await?;
    let tools = client.peer().list_all_tools().await?;
    Ok(client
        .call_tool(CallToolRequestParams::new(tools[0].name.clone()))
        .await?)
}
