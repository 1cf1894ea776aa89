fn open(link: &mut Link) {
    link.request("initialize", json!({ "protocolVersion": link.revision, "capabilities": {} })); //~ error
    link.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#); //~ error
    link.request("tools/list", json!({}));
}
