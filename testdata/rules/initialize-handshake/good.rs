//@ rmcp = "=3.17.1"
struct Editor;
impl rmcp::ServerHandler for Editor {}

mod language_server {
    fn open(link: &mut Link) {
        link.request("initialize", json!({ "rootUri": null, "capabilities": {} }));
        link.notify("textDocument/didOpen", json!({}));
    }
}
