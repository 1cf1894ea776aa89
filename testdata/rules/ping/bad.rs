#[derive(serde::Deserialize)]
#[serde(tag = "method", rename_all = "camelCase")]
enum Request {
    Ping,
    #[serde(rename = "tools/list")]
    Tools,
}

fn answer(request: Request) -> Value {
    match request {
        Request::Ping => json!({}), //~ error
        Request::Tools => list(),
    }
}
