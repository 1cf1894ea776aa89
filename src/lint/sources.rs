//! Checks Rust files and manifests.

use super::Settings;
use crate::diagnostic::Outcome;
use crate::project::walk::InputFile;

pub fn check(files: &[InputFile], _settings: &Settings, outcome: &mut Outcome) {
    outcome.source_files = files.len();
}
