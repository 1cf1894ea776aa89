#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Done {
    elicitation_id: String, //~ error
}

fn finish(link: &Link, done: Done) {
    link.notify("notifications/elicitation/complete", done); //~ error
}
