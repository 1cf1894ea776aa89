//! Serves MCP 2026-07-28 ("modern") requests with a dispatcher written for the handshake.
//!
//! Every request passes through here on its way in, and every reply on its way out.
//! Those of clients that open with `initialize` are left as they are.

use serde_json::{json, Value};
use std::collections::BTreeMap;
//@ if stream
use std::io::{self, BufRead, BufReader, Cursor, Read};
//@ end
use std::sync::{Mutex, MutexGuard, PoisonError};

const CURRENT_VERSION: &str = "2026-07-28";
/// A revision that the dispatcher's `initialize` accepts.
const LEGACY_VERSION: &str = "2025-11-25";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";

const REMOVED: [&str; 4] = [
    "ping",
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
];
const CACHEABLE: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

/// The method of a valid request, or the error that an invalid one gets.
type Verdict = Result<String, Value>;

/// The modern requests that await a reply, by id. Over stdio there is one client, so ids differ.
fn pending() -> MutexGuard<'static, BTreeMap<String, Verdict>> {
    static PENDING: Mutex<BTreeMap<String, Verdict>> = Mutex::new(BTreeMap::new());
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}
//@ if gate

/// Whether the client is waiting on a modern request, which needs no handshake.
pub fn is_modern() -> bool {
    !pending().is_empty()
}
//@ end

/// The line that the dispatcher should see in place of the one that was read.
pub fn incoming(line: &str) -> String {
    let request: Value = serde_json::from_str(line).unwrap_or_default();
    let (Some(id), Some(method)) = (request.get("id"), request["method"].as_str()) else {
        return line.to_owned();
    };
    let meta = &request["params"]["_meta"];
    let has_meta = meta.get(VERSION_KEY).is_some() || meta.get(CAPABILITIES_KEY).is_some();
    let discovers = method == "server/discover";
    if method == "initialize" || !(has_meta || discovers) {
        return line.to_owned();
    }
    let verdict = judge(method, meta);
    let is_refused = verdict.is_err();
    pending().insert(id.to_string(), verdict);
    if !(discovers || is_refused) {
        //@ if loose
        return line.to_owned();
        //@ end
        //@ if strict
        return without_meta(request).to_string();
        //@ end
    }
    // The dispatcher describes the server, and `finish` makes the real reply of that.
    let params = json!({
        "protocolVersion": LEGACY_VERSION,
        "capabilities": {},
        "clientInfo": { "name": "discovery", "version": "0" }
    });
    json!({ "jsonrpc": "2.0", "id": id, "method": "initialize", "params": params }).to_string()
}
//@ if stream

/// The input, with each of its lines passed through [`incoming`].
pub fn reader(input: impl Read) -> impl Read {
    Reader(BufReader::new(input), Cursor::default())
}

struct Reader<R>(R, Cursor<String>);

impl<R: BufRead> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(input, unread) = self;
        if unread.fill_buf()?.is_empty() {
            let mut line = String::new();
            input.read_line(&mut line)?;
            *unread = Cursor::new(incoming(&line));
        }
        unread.read(buffer)
    }
}
//@ end
//@ if echo

/// The revision to answer `initialize` with. One that has no handshake cannot be agreed to.
pub fn agreed<'a, T: PartialEq<&'a str> + From<&'a str>>(requested: T) -> T {
    let known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
    if known.iter().any(|version| requested == *version) {
        requested
    } else {
        LEGACY_VERSION.into()
    }
}
//@ end
//@ if strict

/// The request types have no room for `_meta`.
fn without_meta(mut request: Value) -> Value {
    if let Some(params) = request["params"].as_object_mut() {
        params.remove("_meta");
    }
    if let Some(fields) = request.as_object_mut() {
        fields.retain(|key, value| key != "params" || *value != json!({}));
    }
    request
}
//@ end

fn judge(method: &str, meta: &Value) -> Verdict {
    match meta[VERSION_KEY].as_str() {
        Some(version) if version != CURRENT_VERSION => Err(json!({
            "code": -32022,
            "message": "unsupported protocol version",
            "data": { "supported": [CURRENT_VERSION], "requested": version }
        })),
        Some(_) if REMOVED.contains(&method) => {
            Err(json!({ "code": -32601, "message": format!("method not found: {method}") }))
        }
        Some(_) if meta[CAPABILITIES_KEY].is_object() => Ok(method.to_owned()),
        _ => Err(json!({ "code": -32602, "message": "_meta lacks a required field" })),
    }
}
//@ if text

/// The text to send in place of a message of the dispatcher's.
pub fn outgoing(message: &impl std::fmt::Display) -> String {
    let text = message.to_string();
    match serde_json::from_str(&text) {
        Ok(reply) if !pending().is_empty() => {
            let line_end = &text[text.trim_end().len()..];
            format!("{}{line_end}", finish(reply))
        }
        _ => text,
    }
}
//@ end

/// Completes the reply to a modern request. Any other message stays as it is.
pub fn finish(mut reply: Value) -> Value {
    if reply.get("method").is_some() {
        return reply;
    }
    let verdict = pending().remove(&reply["id"].to_string());
    let method = match verdict {
        None => return reply,
        Some(Err(error)) => return json!({ "jsonrpc": "2.0", "id": reply["id"], "error": error }),
        Some(Ok(method)) => method,
    };
    //@ if codes
    if method == "resources/read" && reply["error"]["code"] == -32002 {
        // The code for a missing resource was retired.
        reply["error"]["code"] = json!(-32602);
    }
    //@ end
    let Some(result) = reply.get_mut("result").filter(|it| it.is_object()) else {
        return reply;
    };
    if method == "server/discover" {
        *result = discovery(result);
    }
    result["resultType"] = json!("complete");
    //@ if identity
    result["_meta"][SERVER_INFO_KEY] = SERVER_INFO;
    //@ end
    if CACHEABLE.contains(&method.as_str()) && result.get("ttlMs").is_none() {
        // The only hints that are right for any server. A handler may set its own.
        result["ttlMs"] = json!(0);
        result["cacheScope"] = json!("private");
    }
    reply
}

/// The result of `server/discover`, from that of `initialize`.
fn discovery(described: &Value) -> Value {
    let mut result = json!({
        "supportedVersions": [CURRENT_VERSION],
        "capabilities": described["capabilities"],
        "_meta": { SERVER_INFO_KEY: described["serverInfo"] }
    });
    if described["instructions"].is_string() {
        result["instructions"] = described["instructions"].clone();
    }
    //@ if changes
    // Modern clients hear of changes through `subscriptions/listen`, which is not served.
    for feature in ["tools", "prompts", "resources"] {
        if let Some(options) = result["capabilities"].get_mut(feature) {
            *options = json!({});
        }
    }
    //@ end
    result
}
