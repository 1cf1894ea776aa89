type Table = std::collections::HashMap<String, Tool>;

struct Registry {
    entries: RwLock<Table>,
}

impl Registry {
    fn list(&self) -> Vec<Tool> {
        self.entries.read().unwrap().values().cloned().collect() //~ warning
    }
}

fn answer(registry: &Registry, method: &str) -> Value {
    match method {
        "tools/list" => json!({ "tools": registry.list() }),
        _ => Value::Null,
    }
}
