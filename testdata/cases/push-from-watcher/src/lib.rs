use rmcp::ServerHandler;
use rmcp::ServiceExt;

pub struct Service;

impl ServerHandler for Service {}

pub async fn run(mut changes: tokio::sync::mpsc::Receiver<()>) -> anyhow::Result<()> {
    let running = Service.serve(rmcp::transport::stdio()).await?;
    let peer = running.peer().clone();
    while changes.recv().await.is_some() {
        peer.notify_resource_list_changed().await?;
    }
    Ok(())
}
