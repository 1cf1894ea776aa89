const BAD_VERSION: i32 = -32004;

fn answer(method: &str, uri: &str) -> Value {
    match method {
        "resources/read" => error(-32002, format!("not found: {uri}")), //~ error
        _ => error(BAD_VERSION, "unsupported protocol version"), //~ error
    }
}
