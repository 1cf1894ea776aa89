use std::sync::atomic::Ordering;
use std::time::Duration;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::dialog::{Text, confirm, failed, has_forms};
use crate::journal;
use crate::server::Shop;

#[derive(Deserialize, JsonSchema)]
struct Order {
    item: String,
}

#[tool_router(router = orders, vis = "pub(crate)")]
impl Shop {
    #[tool(description = "Order an item: three questions, then a write")]
    async fn order(
        &self,
        Parameters(order): Parameters<Order>,
        context: RequestContext<RoleServer>,
    ) -> Result<String, ErrorData> {
        if !has_forms(&context.peer) {
            journal::append("orders.log", "turned away")?;
            return Ok("this needs forms".to_owned());
        }
        let mut details = Vec::new();
        for topic in ["colour", "size"] {
            let question = format!("Which {topic} of {}?", order.item.trim());
            let asked = context.peer.elicit::<Text>(question);
            details.push(
                asked
                    .await
                    .map_err(failed)?
                    .map(|it| it.text)
                    .unwrap_or_default(),
            );
        }
        let summary = format!("{} {}", details.join(" "), order.item);
        if !confirm(&context.peer, &format!("Order a {summary}?")).await? {
            return Ok("nothing ordered".to_owned());
        }
        journal::append("orders.log", &summary)?;
        Ok(format!("ordered a {summary}"))
    }

    #[tool(description = "Refund an item: a write, then a question")]
    async fn refund(
        &self,
        Parameters(order): Parameters<Order>,
        peer: Peer<RoleServer>,
    ) -> Result<String, ErrorData> {
        journal::append("refunds.log", &order.item)?;
        let by_mail = confirm(&peer, "Send a receipt?").await?;
        Ok(format!("refunded, receipt: {by_mail}"))
    }

    #[tool(description = "Greet a visitor: a count that may be off, then a question")]
    async fn greet(&self, peer: Peer<RoleServer>) -> Result<String, ErrorData> {
        // mcp-lint: repeatable
        self.visits.fetch_add(1, Ordering::Relaxed);
        let patience = Some(Duration::from_secs(30));
        let name = peer
            .elicit_with_timeout::<Text>("Your name?", patience)
            .await
            .map_err(failed)?;
        Ok(format!(
            "hello, {}",
            name.map_or("stranger".into(), |it| it.text)
        ))
    }
}
