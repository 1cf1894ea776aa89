//! Arguments and commands.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::diagnostic::Compat;
use crate::lint::{self, Settings};
use crate::project::Root;

pub fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let Ok(root) = Root::discover() else { return ExitCode::from(2) };
    let outcome = lint::run(&paths, &Settings { root, compat: Compat::Dual, include_tests: false });
    for finding in &outcome.findings {
        let (place, rule) = (&finding.location, &finding.rule.name);
        println!("{}:{}: {} {rule}: {}", place.path, place.start.line, finding.severity.label(), finding.message);
    }
    ExitCode::from(u8::from(!outcome.findings.is_empty()))
}
