//@ rmcp = "=2.2.0"
use rmcp::{Peer, RoleClient};

struct Link {
    backend: std::sync::Arc<Peer<RoleClient>>,
}

impl Link {
    async fn quiet(&self, level: Level) {
        self.backend.set_level(level.into()).await; //~ error
    }
}
