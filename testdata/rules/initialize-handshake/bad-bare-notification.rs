fn answer(message: &Value) -> Value {
    if message.get("method").is_some_and(|name| name == "initialize") { //~ error
        return welcome();
    }
    match message["method"].as_str() {
        Some("initialized") => begin(), //~ error
        Some("tools/list") => list(),
        _ => Value::Null,
    }
}
