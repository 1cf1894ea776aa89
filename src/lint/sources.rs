//! Checks Rust files and manifests.

use std::path::Path;

use super::Settings;
use crate::diagnostic::Outcome;
use crate::project::packages;
use crate::project::walk::InputFile;
use crate::rust::Program;

pub fn check(files: &[InputFile], settings: &Settings, outcome: &mut Outcome) {
    outcome.source_files = files.len();
    let paths: Vec<&Path> = files.iter().map(|file| file.path.as_path()).collect();
    let targets = packages::targets(&paths, &settings.root, &mut outcome.problems);
    Program::load(targets, &settings.root, settings.include_tests, &mut outcome.problems);
}
