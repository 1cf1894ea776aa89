//@ rmcp = "=3.17.1"
struct Ticker;
impl rmcp::ServerHandler for Ticker {}

fn follow_prices(request: RequestBuilder, last: &str) -> RequestBuilder {
    request.header("Last-Event-ID", last)
}
