fn answer(method: &str) -> Value {
    match method {
        "server/discover" => json!({ "resultType": "complete", "protocolVersion": CURRENT, "capabilities": {} }), //~ error
        "tools/list" => json!({ "tools": [] }),
        _ => Value::Null,
    }
}
