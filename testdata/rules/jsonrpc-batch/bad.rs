fn receive(body: Value) -> Value {
    match body {
        Value::Array(each) => each.iter().map(answer).collect(), //~ error
        one => answer(&one),
    }
}

fn answer(request: &Value) -> Value {
    match request["method"].as_str() {
        Some("initialize") => json!({ "serverInfo": {} }),
        _ => Value::Null,
    }
}

const LISTED: &str = "tools/list";
