use axum::{
    http::HeaderMap,
    response::sse::{Event, Sse},
};

pub async fn metrics(
    headers: HeaderMap,
) -> Sse<impl futures::Stream<Item = Result<Event, std::convert::Infallible>>> {
    let from: u64 = headers
        .get("Last-Event-ID")
        .and_then(|v| v.to_str().ok()?.parse().ok())
        .unwrap_or(0);
    Sse::new(futures::stream::iter((from..from + 10).map(|n| {
        Ok(Event::default().id(n.to_string()).event("cpu").data("0.3"))
    })))
}
