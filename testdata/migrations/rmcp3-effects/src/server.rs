use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::{ServerHandler, tool_handler};

#[derive(Clone)]
pub struct Shop {
    pub(crate) visits: Arc<AtomicUsize>,
    routes: ToolRouter<Self>,
}

impl Default for Shop {
    fn default() -> Self {
        Self {
            visits: Arc::default(),
            routes: Self::orders(),
        }
    }
}

#[tool_handler(router = self.routes, name = "shop")]
impl ServerHandler for Shop {}
