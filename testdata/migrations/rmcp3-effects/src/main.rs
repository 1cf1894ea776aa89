use rmcp::ServiceExt;
use rmcp3_effects::server::Shop;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let service = Shop::default().serve(rmcp::transport::stdio()).await?;
    service.waiting().await?;
    Ok(())
}
