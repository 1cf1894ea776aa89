use std::{io::Write, process::ChildStdin};

pub fn poke(mcp_server: &mut ChildStdin) -> std::io::Result<()> {
    let line = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}"#;
    writeln!(mcp_server, "{line}")
}
