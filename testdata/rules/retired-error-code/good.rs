fn answer(method: &str, code: i64) -> Value {
    match method {
        "tools/call" => error(-32001, "unauthorized"),
        "resources/read" if code == -32002 => missing_resource(),
        _ => error(-32002, "rate limited"),
    }
}
