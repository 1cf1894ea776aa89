fn route(method: &str, tool: &str) -> Result<Value, Error> {
    match method {
        "ping" => Err(Error::method_not_found(method)),
        "tools/call" => match tool {
            "ping" => Ok(run_icmp()),
            _ => Err(Error::unknown_tool(tool)),
        },
        _ => Err(Error::method_not_found(method)),
    }
}
