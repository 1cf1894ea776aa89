pub mod lsp;
use rmcp::ServerHandler;

pub struct Service;

impl ServerHandler for Service {}
