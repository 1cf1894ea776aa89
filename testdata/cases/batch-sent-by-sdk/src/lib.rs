use rust_mcp_sdk::{error::SdkResult, schema::schema_utils::ClientMessage, McpClient};

pub async fn flush(client: &dyn McpClient, queued: Vec<ClientMessage>) -> SdkResult<()> {
    client.send_batch(queued, None).await?;
    Ok(())
}
