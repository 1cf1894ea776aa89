pub mod acp;
use rmcp::ServerHandler;

pub struct Service;

impl ServerHandler for Service {}
