use anyhow::{bail, ensure, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{json, Value};

use crate::transport::Process;

const PROTOCOL_VERSION: &str = "2025-03-26";

#[derive(Serialize)]
struct Request<'a> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<Value>,
}

#[derive(Deserialize)]
struct Response<T> {
    result: Option<T>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    protocol_version: String,
    server_info: Named,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct ToolList {
    tools: Vec<Named>,
}

pub struct Client {
    process: Process,
    last_id: u64,
}

impl Client {
    pub fn connect(process: Process) -> Result<Self> {
        let mut client = Self {
            process,
            last_id: 0,
        };
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": { "name": "greet", "version": "0.1.0" }
        });
        let greeting: Greeting = client.request("initialize", Some(params))?;
        ensure!(greeting.protocol_version == PROTOCOL_VERSION);
        eprintln!("connected to {}", greeting.server_info.name);
        client.process.write(&Request {
            jsonrpc: "2.0",
            id: None,
            method: "notifications/initialized",
            params: None,
        })?;
        client.request::<Value>("ping", None)?;
        Ok(client)
    }

    pub fn tool_names(&mut self) -> Result<Vec<String>> {
        let list: ToolList = self.request("tools/list", None)?;
        Ok(list.tools.into_iter().map(|tool| tool.name).collect())
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Result<String> {
        let result: Value = self.request(
            "tools/call",
            Some(json!({ "name": name, "arguments": arguments })),
        )?;
        Ok(result["content"][0]["text"]
            .as_str()
            .unwrap_or_default()
            .to_owned())
    }

    fn request<T: DeserializeOwned>(&mut self, method: &str, params: Option<Value>) -> Result<T> {
        self.last_id += 1;
        self.process.write(&Request {
            jsonrpc: "2.0",
            id: Some(self.last_id),
            method,
            params,
        })?;
        let response: Response<T> = serde_json::from_str(&self.process.read()?)?;
        match response.result {
            Some(result) => Ok(result),
            None => bail!("{method} failed: {:?}", response.error),
        }
    }
}
