use std::collections::HashMap;

use serde::Serialize;
use serde_json::{json, Value};

use crate::protocol::*;

const NAME: &str = "units";

pub struct Server {
    tools: HashMap<String, Tool>,
    initialized: bool,
}

impl Server {
    pub fn new() -> Self {
        let factors = [
            ("feet", 0.3048),
            ("miles", 1609.344),
            ("pounds", 0.4536),
            ("stones", 6.35),
        ];
        let tools = factors.map(|(name, factor)| {
            let tool = Tool {
                name: name.to_owned(),
                input_schema: json!({ "type": "object" }),
                factor,
            };
            (name.to_owned(), tool)
        });
        Self {
            tools: tools.into(),
            initialized: false,
        }
    }

    pub fn handle(&mut self, request: Request) -> Option<Response> {
        if request.method == methods::INITIALIZED {
            self.initialized = true;
        }
        let id = request.id?;
        let outcome = match self.route(&request.method, request.params.unwrap_or_default()) {
            Ok(result) => Outcome::Result(result),
            Err(error) => Outcome::Error(error),
        };
        Some(Response {
            jsonrpc: "2.0",
            id,
            outcome,
        })
    }

    fn route(&self, method: &str, params: Value) -> Result<Value, RpcError> {
        match method {
            methods::INITIALIZE => encode(self.describe()),
            methods::PING => Ok(json!({})),
            // Everything else has to wait for the handshake.
            _ if !self.initialized => Err(RpcError::new(-32600, "not initialized")),
            methods::LIST_TOOLS => encode(ListToolsResult {
                tools: self.tools.values().cloned().collect(),
            }),
            methods::CALL_TOOL => self.call(params),
            methods::READ_RESOURCE => Err(RpcError::new(-32002, "resource not found")),
            _ => Err(RpcError::new(-32601, "method not found")),
        }
    }

    fn describe(&self) -> InitializeResult {
        InitializeResult {
            protocol_version: PROTOCOL_VERSION,
            capabilities: json!({ "tools": { "listChanged": true } }),
            server_info: Implementation {
                name: NAME.to_string(),
                version: env!("CARGO_PKG_VERSION").to_string(),
            },
        }
    }

    fn call(&self, params: Value) -> Result<Value, RpcError> {
        let call: CallParams =
            serde_json::from_value(params).map_err(|_| RpcError::new(-32602, "bad parameters"))?;
        let tool = self
            .tools
            .get(&call.name)
            .ok_or_else(|| RpcError::new(-32602, "unknown tool"))?;
        let converted = call.arguments["value"]
            .as_f64()
            .map(|value| format!("{:.2}", value * tool.factor));
        let failed = converted.is_none();
        let text = converted.unwrap_or_else(|| "no value".to_owned());
        Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": failed }))
    }
}

fn encode(result: impl Serialize) -> Result<Value, RpcError> {
    serde_json::to_value(result).map_err(|_| RpcError::new(-32603, "cannot encode the result"))
}
