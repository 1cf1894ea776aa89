fn ask(out: &mut Out, id: u64) {
    out.write(json!({ "jsonrpc": "2.0", "id": id, "method": "roots/list" })); //~ error
}
