fn answer(method: &str, params: &Value) -> Value {
    match method {
        "initialize" => welcome(params["protocolVersion"].as_str().unwrap_or_default()),
        "tools/list" => json!({ "tools": [] }),
        _ => Value::Null,
    }
}

fn welcome(asked: &str) -> Value {
    json!({ "protocolVersion": asked, "serverInfo": {} }) //~ error
}
