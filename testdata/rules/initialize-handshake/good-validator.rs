fn validate_params(method: &str, params: &Value) -> bool {
    match method {
        "initialize" => params.get("capabilities").is_some(),
        "tools/call" => params.get("name").is_some(),
        _ => true,
    }
}
