fn verbs() -> MethodRouter {
    post(take).get(listen) //~ error
}

async fn take(headers: HeaderMap) -> Response {
    answer(headers.get("mcp-session-id"))
}

async fn listen() -> impl IntoResponse {
    Sse::new(events())
}
