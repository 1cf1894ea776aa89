fn resume(request: RequestBuilder, revision: &str, last: &str) -> RequestBuilder {
    request.header("MCP-Protocol-Version", revision).header("last-event-id", last) //~ error
}
