fn answer(method: &str) -> Value { //~ error
    if method == "initialize" {
        json!({ "serverInfo": { "name": "abacus" } })
    } else if method == "tools/list" {
        json!({ "tools": [] })
    } else {
        Value::Null
    }
}
