//! Checks traffic captures.

use super::Settings;
use crate::diagnostic::Outcome;
use crate::project::walk::InputFile;

pub fn check(_files: &[InputFile], _stdin: bool, _settings: &Settings, _outcome: &mut Outcome) {}
