struct Server {
    ready: bool,
}

impl Server {
    fn answer(&mut self, method: &str) -> Value {
        match method {
            "initialize" => {
                self.ready = true;
                json!({ "serverInfo": {} })
            }
            "tools/list" if self.ready => json!({ "tools": [] }), //~ error
            _ => Value::Null,
        }
    }
}
