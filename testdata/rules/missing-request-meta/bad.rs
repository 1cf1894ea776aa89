const CURRENT: &str = "2026-07-28";

fn run(link: &Link) {
    link.send(json!({ "jsonrpc": "2.0", "id": 1, "method": "server/discover", "params": { "_meta": {
        "io.modelcontextprotocol/protocolVersion": CURRENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    } } }));
    link.send(json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list", "params": {} })); //~ error
}
