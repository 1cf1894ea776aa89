//@ rmcp = "=3.1.4"
use rmcp::transport::{StreamableHttpService, streamable_http_server::session::local::LocalSessionManager};
use rmcp::{RoleServer, ServerHandler, service::RequestContext};

struct Counter {
    count: Arc<Mutex<u32>>,
}

impl Counter {
    fn new() -> Self {
        Self { count: Arc::new(Mutex::new(0)) }
    }
}

impl ServerHandler for Counter {
    async fn call_tool(&self, _: Call, context: RequestContext<RoleServer>) -> Reply {
        *self.count.lock().await += 1;
        greet(context.peer.peer_info()) //~ error
    }
}

fn service(config: Config) -> Service {
    StreamableHttpService::new(|| Ok(Counter::new()), LocalSessionManager::default().into(), config) //~ warning
}
