pub fn greet(server: &mut impl std::io::Write) -> std::io::Result<()> {
    server.write_all(
        concat!(
            r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"#,
            r#""protocolVersion":"2024-11-05","capabilities":{},"#,
            r#""clientInfo":{"name":"probe","version":""#,
            env!("CARGO_PKG_VERSION"),
            "\"}}}\n"
        )
        .as_bytes(),
    )
}
