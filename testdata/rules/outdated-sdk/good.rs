//@ rmcp = ">=2"
struct Abacus;
impl rmcp::ServerHandler for Abacus {}
