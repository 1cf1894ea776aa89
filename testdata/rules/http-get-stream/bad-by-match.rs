async fn route(request: Request) -> Response {
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/health") => healthy(),
        (&Method::GET, "/mcp") => stream(), //~ error
        _ => answer(request.headers().get("mcp-protocol-version")),
    }
}

fn stream() -> Response {
    Response::builder().header("content-type", "text/event-stream").body(events())
}
