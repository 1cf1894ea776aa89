use rmcp::{
    model::*,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::TokioChildProcess,
};

pub async fn deploy(child: TokioChildProcess) -> anyhow::Result<CallToolResult> {
    let client = ()
        .serve_with_lifecycle(
            child,
            ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: None,
            },
        )
        .await?;
    Ok(client
        .peer()
        .call_tool(CallToolRequestParams::new("deploy"))
        .await?)
}
