fn open(link: &Link, revision: &str) -> Result<(), Error> {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    match link.request("server/discover", json!({ "_meta": meta })) {
        Ok(_) => Ok(()),
        Err(error) if error.code == -32022 => Err(error),
        Err(_) => link.request("initialize", link.hello()),
    }
}
