fn app() -> Router {
    Router::new().route("/sse", get(open)) //~ warning
}

async fn open() -> impl IntoResponse {
    Sse::new(once(Event::default().event("endpoint").data("/messages"))) //~ warning
}

const LISTED: &str = "tools/list";
