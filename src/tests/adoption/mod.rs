//! The command line, configuration, suppressions and the baseline, on one small legacy server.

mod baseline;
mod command_line;
mod configuration;
mod formats;
mod suppressions;

use serde_json::Value;

use crate::support::{Scratch, testdata};

const PING: &str = "        \"ping\" => json!({}),\n";

fn sample(name: &str) -> String {
    std::fs::read_to_string(testdata("formats").join(name)).unwrap()
}

/// Writes the server as a crate in `folder`, which is empty or ends in `/`.
fn add_server(project: &Scratch, folder: &str) {
    let manifest = "[package]\nname = \"server\"\nversion = \"0.1.0\"\n\n[dependencies]\nserde_json = \"1\"\n";
    project.write(format!("{folder}Cargo.toml"), manifest).write(format!("{folder}src/lib.rs"), sample("server.rs"));
}

fn server() -> Scratch {
    let project = Scratch::new();
    add_server(&project, "");
    project
}

fn edit(project: &Scratch, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} has no {old}");
    project.write(file, text.replace(old, new));
}

fn json(project: &Scratch, args: &[&str]) -> Value {
    let run = project.run(&[&["--format", "json", "--min-severity", "note"], args].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

/// One field, such as `/location/path`, of each finding.
fn column(project: &Scratch, args: &[&str], pointer: &str) -> Vec<Value> {
    let document = json(project, args);
    document["findings"].as_array().unwrap().iter().map(|finding| finding.pointer(pointer).unwrap().clone()).collect()
}
