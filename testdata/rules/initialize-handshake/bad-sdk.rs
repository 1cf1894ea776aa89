//@ rmcp = "=3.17.1"
use rmcp::{ServerHandler, ServiceExt, transport::TokioChildProcess};

struct Front;
impl ServerHandler for Front {
    async fn on_initialized(&self, _: NotificationContext<RoleServer>) {} //~ note
}

async fn run(command: Command) -> anyhow::Result<()> {
    let _backend = ().serve(TokioChildProcess::new(command)?).await?; //~ error
    Front.serve(rmcp::transport::stdio()).await?;
    Ok(())
}
