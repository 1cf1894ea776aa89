const CURRENT_VERSION: &str = "2026-07-28";
/// A server that is silent for this long is taken to need the handshake.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const PROBE_ID: &str = "probe";

/// What the probe learned of one server.
#[derive(Clone, Debug, Default)]
struct Era {
    is_modern: bool,
    /// The parameters of the client's `initialize`.
    opening: Arc<OnceLock<Value>>,
}

impl Era {
    /// Only a modern answer shows a modern server. Legacy ones fail in all sorts of ways.
    fn of(reply: &Value) -> io::Result<Self> {
        let (result, error) = (&reply["result"], &reply["error"]);
        let refused = matches!(error["code"].as_i64(), Some(-32022..=-32020));
        if refused && !versions(&error["data"]["supported"]).any(|it| it < CURRENT_VERSION) {
            return Err(io::Error::other(format!("server/discover failed: {error}")));
        }
        Ok(Self {
            is_modern: versions(&result["supportedVersions"]).any(|it| it == CURRENT_VERSION),
            ..Self::default()
        })
    }

    /// The line to send in place of the client's. Discovery stands in for what was removed.
    fn outgoing(&self, line: Vec<u8>) -> Vec<u8> {
        let Some(mut message) = self.message_in(&line) else {
            return line;
        };
        match message["method"].as_str() {
            Some("notifications/initialized") => return Vec::new(),
            Some("initialize" | "ping") => {
                let params = message["params"].take();
                self.opening.get_or_init(|| params);
                message["method"] = json!("server/discover");
            }
            Some(_) if message.get("id").is_some() => {}
            _ => return line,
        }
        let client_info = self.opened_with("clientInfo");
        format!("{}\n", with_meta(message, client_info)).into_bytes()
    }

    /// The line that the client should see in place of the server's.
    fn incoming(&self, line: Vec<u8>) -> Vec<u8> {
        let Some(mut reply) = self.message_in(&line) else {
            return line;
        };
        let result = &mut reply["result"];
        if result.get("resultType").is_some_and(|it| it != "complete") {
            // Such as `input_required`: this client has no answers to give.
            let message = format!("unsupported result type {}", result["resultType"]);
            let error = json!({ "code": -32603, "message": message });
            reply = json!({ "jsonrpc": "2.0", "id": reply["id"], "error": error });
        } else if result.get("supportedVersions").is_some() {
            // The client reads this as the result of its `initialize`.
            let unnamed = json!({ "name": "", "version": "" });
            let server_info = result["_meta"].get("io.modelcontextprotocol/serverInfo");
            result["serverInfo"] = server_info.cloned().unwrap_or(unnamed);
            result["protocolVersion"] = self.opened_with("protocolVersion");
        } else {
            return line;
        }
        format!("{reply}\n").into_bytes()
    }

    /// `None` if the line needs no translation.
    fn message_in(&self, line: &[u8]) -> Option<Value> {
        let message = self.is_modern.then(|| serde_json::from_slice(line))?;
        message.ok().filter(Value::is_object)
    }

    fn opened_with(&self, key: &str) -> Value {
        self.opening.get().map_or(Value::Null, |it| it[key].clone())
    }
}

fn versions(list: &Value) -> impl Iterator<Item = &str> {
    let members = list.as_array().into_iter().flatten();
    members.filter_map(Value::as_str)
}

fn with_meta(mut request: Value, client_info: Value) -> Value {
    let meta = &mut request["params"]["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = json!(CURRENT_VERSION);
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
    if client_info.is_object() {
        meta["io.modelcontextprotocol/clientInfo"] = client_info;
    }
    request
}

fn probe_request() -> Value {
    with_meta(
        json!({ "jsonrpc": "2.0", "id": PROBE_ID, "method": "server/discover" }),
        json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") }),
    )
}

/// A server that cannot read the probe answers with no id.
fn probe_reply(line: &str) -> Option<Value> {
    let reply: Value = serde_json::from_str(line).ok()?;
    (reply["id"] == PROBE_ID || reply.get("error").is_some()).then_some(reply)
}
