//@ sdk = { package = "rmcp", version = "1.8", optional = true } #~ error
struct Abacus;
impl sdk::ServerHandler for Abacus {}
