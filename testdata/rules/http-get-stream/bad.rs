fn app() -> Router {
    Router::new().route(
        "/rpc",
        post(take)
            .get(listen) //~ error
            .delete(end), //~ error
    )
}

async fn listen(headers: HeaderMap) -> impl IntoResponse {
    Sse::new(events_for(headers.get("mcp-session-id")))
}

async fn end(State(state): State<Shared>, headers: HeaderMap) {
    state.sessions.remove(headers.get("mcp-session-id"));
}
