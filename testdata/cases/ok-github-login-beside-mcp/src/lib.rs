pub mod github;
use rmcp::ServerHandler;

pub struct Service;

impl ServerHandler for Service {}
