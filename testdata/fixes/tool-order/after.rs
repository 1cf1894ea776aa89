use serde::Serialize;
use serde_json::{json, Value};
use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Serialize)]
pub struct Tool {
    name: String,
}

pub struct Server {
    tools: HashMap<String, Tool>,
    aliases: HashSet<&'static str>,
    by_number: HashMap<(u8, u8), Value>,
}

impl Server {
    pub fn answer(&self, method: &str) -> Value {
        match method {
            "tools/list" => {
                let lists = (self.own_tools(), self.alias_tools(), self.looped_tools(), self.numbered_tools());
                json!({ "tools": lists, "ttlMs": 0, "cacheScope": "private" })
            }
            _ => Value::Null,
        }
    }

    fn own_tools(&self) -> Value {
        let mut tools: Vec<Tool> = self.tools.values().cloned().collect(); // All of them.
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        json!(tools)
    }

    fn alias_tools(&self) -> Vec<Value> {
        self.aliases.iter().collect::<BTreeSet<_>>().into_iter().map(|name| json!({ "name": name })).collect()
    }

    fn looped_tools(&self) -> Vec<Value> {
        let mut tools = Vec::new();
        for (name, tool) in BTreeMap::from_iter(&self.tools) {
            tools.push(json!({ "name": name, "title": tool.name }));
        }
        tools
    }

    fn numbered_tools(&self) -> Vec<Value> {
        self.by_number.values().cloned().collect() // declined: not known to have an order
    }
}
