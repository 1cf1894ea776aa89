fn serve(lines: Lines) {
    let mut initialized = false;
    for message in lines {
        if is_too_early(&message, initialized) {
            continue;
        }
        if message["method"] == "initialize" {
            initialized = true;
        }
        answer(&message);
    }
}

fn is_too_early(message: &Value, initialized: bool) -> bool {
    !initialized && revision(message).is_none()
}

fn revision(message: &Value) -> Option<&Value> {
    message["params"]["_meta"].get("io.modelcontextprotocol/protocolVersion")
}

fn answer(message: &Value) -> Value {
    match message["method"].as_str() {
        Some("initialize") => json!({ "serverInfo": {} }),
        Some("server/discover") => json!({
            "resultType": "complete", "supportedVersions": [], "capabilities": {}, "ttlMs": 0, "cacheScope": "private",
        }),
        _ => Value::Null,
    }
}
