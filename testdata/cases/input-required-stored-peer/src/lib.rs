use rmcp::{
    model::*,
    service::{ClientLifecycleMode, ClientServiceExt},
    transport::TokioChildProcess,
};

use rmcp::{Peer, RoleClient};

pub struct Upstream {
    remote: Peer<RoleClient>,
}

impl Upstream {
    pub async fn open(child: TokioChildProcess) -> anyhow::Result<Self> {
        let running = ()
            .serve_with_lifecycle(
                child,
                ClientLifecycleMode::Discover {
                    preferred_versions: vec![ProtocolVersion::LATEST],
                },
            )
            .await?;
        let remote = running.peer().clone();
        tokio::spawn(running.waiting());
        Ok(Self { remote })
    }

    pub async fn run(&self, call: CallToolRequestParams) -> anyhow::Result<CallToolResult> {
        Ok(self.remote.call_tool(call).await?)
    }
}
