//! Source fixtures, with the expected findings marked inline.
//!
//! `//~ LEVEL [RULE]`, or `#~` in a manifest, expects a finding on its line; the rule defaults to the folder's.
//! `//@ LINE` in a lone file is a line of its crate's `[dependencies]`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Scratch, testdata};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub path: String,
    pub line: u64,
    pub level: String,
    pub rule: String,
}

pub struct Fixture {
    pub rule: String,
    pub name: String,
    pub text: String,
}

impl Fixture {
    /// The `bad*.rs` and `good*.rs` files of every rule.
    pub fn all() -> Vec<Self> {
        let fixture = |path: &Path| {
            let name = path.file_name()?.to_str()?.to_owned();
            let rule = path.parent()?.file_name()?.to_str()?.to_owned();
            let is_fixture = name.ends_with(".rs") && (name.starts_with("bad") || name.starts_with("good"));
            is_fixture.then(|| Self { rule, name, text: fs::read_to_string(path).unwrap() })
        };
        let entries = walkdir::WalkDir::new(testdata("rules")).sort_by(|a, b| a.file_name().cmp(b.file_name()));
        entries.into_iter().filter_map(|entry| fixture(entry.unwrap().path())).collect()
    }

    pub fn as_crate(&self) -> Scratch {
        let dependencies: Vec<&str> = self.text.lines().filter_map(|line| line.strip_prefix("//@ ")).collect();
        let manifest = format!("[package]\nname = \"fixture\"\n\n[dependencies]\n{}\n", dependencies.join("\n"));
        let scratch = Scratch::new();
        scratch.write("Cargo.toml", manifest).write("src/lib.rs", &self.text);
        scratch
    }
}

/// The marks in all of a folder's files, sorted.
pub fn marks(scratch: &Scratch, default_rule: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    for entry in
        walkdir::WalkDir::new(scratch.path()).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file())
    {
        let path = entry.path().strip_prefix(scratch.path()).unwrap().to_str().unwrap().replace('\\', "/");
        let sign = if path.ends_with(".toml") { "#~ " } else { "//~ " };
        for (line, text) in (1..).zip(scratch.read(&path).lines()) {
            let Some((_, mark)) = text.split_once(sign) else { continue };
            let (level, rule) = mark.split_once(' ').unwrap_or((mark, default_rule));
            marks.push(Mark { path: path.clone(), line, level: level.to_owned(), rule: rule.to_owned() });
        }
    }
    marks.sort();
    marks
}

/// The JSON output at every severity.
pub fn lint(scratch: &Scratch, args: &[&str]) -> Value {
    let run = scratch.run(&[&["check", "--format", "json", "--min-severity", "note"], args].concat());
    assert!(run.code < 2, "exit {}: {}", run.code, run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// The findings, sorted.
pub fn found(scratch: &Scratch, args: &[&str]) -> Vec<Mark> {
    let output = lint(scratch, args);
    assert_eq!(output["problems"], Value::Array(Vec::new()));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mark = |finding: &Value| Mark {
        path: text(&finding["location"]["path"]),
        line: finding["location"]["start"]["line"].as_u64().unwrap(),
        level: text(&finding["severity"]),
        rule: text(&finding["rule"]),
    };
    let mut marks: Vec<Mark> = output["findings"].as_array().unwrap().iter().map(mark).collect();
    marks.sort();
    marks
}
