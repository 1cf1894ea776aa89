use rmcp::{
    model::*,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::TokioChildProcess,
};

use rmcp::{service::RunningService, RoleClient, ServiceExt};

pub async fn connect(
    start: impl Fn() -> std::io::Result<TokioChildProcess>,
) -> anyhow::Result<RunningService<RoleClient, ()>> {
    match ()
        .serve_with_lifecycle(
            start()?,
            ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: None,
            },
        )
        .await
    {
        Ok(client) => Ok(client),
        Err(_) => Ok(().serve(start()?).await?),
    }
}
