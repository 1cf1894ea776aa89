const REVISION: &str = "2026-07-28";

#[derive(serde::Serialize)]
struct Envelope {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    revision: &'static str,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    abilities: serde_json::Map<String, serde_json::Value>,
}

#[derive(serde::Serialize)]
struct Params {
    #[serde(rename = "_meta")]
    envelope: Envelope,
}

#[derive(serde::Serialize)]
struct Request {
    jsonrpc: &'static str,
    id: u32,
    method: &'static str,
    params: Params,
}

pub fn list_tools(id: u32, out: impl std::io::Write) -> serde_json::Result<()> {
    serde_json::to_writer(
        out,
        &Request {
            jsonrpc: "2.0",
            id,
            method: "tools/list",
            params: Params {
                envelope: Envelope {
                    revision: REVISION,
                    abilities: Default::default(),
                },
            },
        },
    )
}
