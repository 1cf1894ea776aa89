//! One run: from paths to an [`Outcome`].

mod captures;
mod sources;

use std::path::PathBuf;

use crate::diagnostic::{Compat, Outcome};
use crate::project::Root;
use crate::project::walk::{self, FileKind};

#[derive(Clone, Debug)]
pub struct Settings {
    pub root: Root,
    pub compat: Compat,
    pub include_tests: bool,
}

/// `-` among the paths is a capture on standard input.
pub fn run(paths: &[PathBuf], settings: &Settings) -> Outcome {
    let mut outcome = Outcome::default();
    let (stdin, paths): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    let files = walk::collect(&paths, &settings.root, &mut outcome.problems);
    let (capture_files, source_files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.kind == FileKind::MaybeCapture);
    sources::check(&source_files, settings, &mut outcome);
    captures::check(&capture_files, !stdin.is_empty(), settings, &mut outcome);
    outcome.findings.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
    outcome.problems.sort();
    outcome
}
