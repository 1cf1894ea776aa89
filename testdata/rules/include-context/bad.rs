fn question() -> Value {
    json!({ "method": "sampling/createMessage", "params": { "includeContext": "thisServer" } }) //~ warning
}
