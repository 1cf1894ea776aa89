use serde_json::{json, Value};

const REVISION: &str = "2026-07-28";

fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": "0.1.0" },
    })
}

pub async fn call(
    client: &reqwest::Client,
    endpoint: &str,
    tool: &str,
    ask: impl Fn(&Value) -> Value,
) -> anyhow::Result<Value> {
    let mut params = json!({ "name": tool, "_meta": meta() });
    for id in 1..=8 {
        let reply: Value = client
            .post(endpoint)
            .header("MCP-Protocol-Version", REVISION)
            .header("Mcp-Method", "tools/call")
            .header("Mcp-Name", tool)
            .json(&json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }))
            .send()
            .await?
            .json()
            .await?;
        let result = &reply["result"];
        if result["resultType"] != "input_required" {
            return Ok(reply);
        }
        params = json!({ "name": tool, "_meta": meta(), "inputResponses": ask(&result["inputRequests"]) });
        if let Some(state) = result.get("requestState") {
            params["requestState"] = state.clone();
        }
    }
    anyhow::bail!("too many rounds")
}
