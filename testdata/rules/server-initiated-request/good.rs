fn call(method: &str) -> Option<Value> {
    (method == "tools/call").then(|| {
        json!({
            "resultType": "input_required",
            "inputRequests": { "name": { "method": "elicitation/create", "params": { "message": "Name?" } } },
        })
    })
}
