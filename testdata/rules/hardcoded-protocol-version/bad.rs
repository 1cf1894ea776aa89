const SPOKEN: &str = "2025-06-18"; //~ warning

fn open(link: &Link, reply: &Value) -> bool {
    link.request("initialize", json!({ "protocolVersion": SPOKEN }));
    link.request("initialize", json!({ "protocolVersion": "2025-11-05" })); //~ warning
    reply["protocolVersion"] == "2024-11-05" //~ warning
}
