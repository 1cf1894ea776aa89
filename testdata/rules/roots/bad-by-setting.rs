//@ rmcp = "=3.17.1"
use rmcp::model::ClientCapabilities;

fn declared(wanted: &Settings) -> ClientCapabilities {
    ClientCapabilities { roots: wanted.roots.then(Default::default), ..Default::default() } //~ warning
}
