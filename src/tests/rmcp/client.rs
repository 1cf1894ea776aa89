use super::{assert_judged, migrate, project};

const RMCP: &str = r#"rmcp = { version = "3.17", features = ["client"] }"#;

fn client(body: &str) -> String {
    format!(
        "use rmcp::transport::*;\nuse rmcp::ServiceExt;\nuse tokio::process::Command;\nasync fn run() {{\n{body}\n}}\n"
    )
}

#[test]
fn what_would_stop_working_declines_discovery() {
    let open = "let client = ().serve(TokioChildProcess::new(command)?).await?;";
    for body in [
        open.to_owned(),
        format!("{open}\nclient.subscribe(SubscribeRequestParams::new(uri)).await; // blocks"),
        format!("{open}\nlet peer = client.peer().clone();\npeer.call_tool(params).await; // blocks"),
        format!("command.env_clear(); // blocks\n{open}"),
        "let (child, log) = TokioChildProcess::builder(command).spawn()?;\n().serve(child).await?; // blocks"
            .to_owned(),
    ] {
        assert_judged(RMCP, "initialize-handshake", &client(&body));
    }
}

#[test]
fn an_http_client_gets_no_process_code() {
    let scratch =
        project(RMCP, &client("let http = StreamableHttpClientTransport::from_uri(url);\n().serve(http).await?;"));
    let migrated = migrate(&scratch);
    assert!(migrated.contains("().serve_with_lifecycle(http, discovery::lifecycle())"), "{migrated}");
    assert!(migrated.contains("use rmcp::ClientServiceExt;") && !migrated.contains("::ServiceExt"), "{migrated}");
    assert!(!scratch.read("src/discovery.rs").contains("Command"));
}
