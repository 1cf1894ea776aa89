fn app() -> Router {
    Router::new().route("/mcp", post(take).get(refuse).delete(refuse)).route("/metrics", get(metrics))
}

async fn take(headers: HeaderMap) -> Response {
    answer(headers.get("mcp-method"))
}

async fn refuse() -> StatusCode {
    StatusCode::METHOD_NOT_ALLOWED
}

async fn metrics() -> impl IntoResponse {
    Sse::new(samples())
}
