use rmcp::{model::*, service::SubscriptionContext, ErrorData, ServerHandler};

pub struct Plugins {
    changes: tokio::sync::broadcast::Sender<()>,
}

impl ServerHandler for Plugins {
    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.changes.subscribe();
        while changes.recv().await.is_ok() {
            if subscription
                .sink()
                .notify_tool_list_changed()
                .await
                .is_err()
            {
                break;
            }
        }
        Ok(())
    }
}
