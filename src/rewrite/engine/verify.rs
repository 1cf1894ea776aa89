//! Runs `cargo check` on the packages that were changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Plan;

/// The folders of a package that a plain `cargo check` leaves out.
const OTHER_TARGETS: [&str; 3] = ["examples", "tests", "benches"];

pub struct Packages {
    /// Each manifest, and whether all its targets must be checked.
    manifests: BTreeMap<PathBuf, bool>,
    /// The lock files that Cargo may write, with their content before.
    locks: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Packages {
    pub fn of(plan: &Plan) -> Result<Self, String> {
        let (mut manifests, mut locks) = (BTreeMap::new(), BTreeSet::new());
        for draft in plan.drafts.values() {
            let file = &draft.original;
            let manifest = draft.manifests().next();
            let manifest =
                manifest.ok_or_else(|| format!("{} is in no package, so it cannot be verified", file.name))?;
            let is_other = OTHER_TARGETS.iter().any(|folder| file.path.starts_with(manifest.with_file_name(folder)));
            *manifests.entry(manifest).or_default() |= is_other;
            locks.extend(draft.manifests().map(|manifest| manifest.with_file_name("Cargo.lock")));
        }
        let present = |lock: PathBuf| match fs::read(&lock) {
            Ok(content) => Some((lock, Some(content))),
            Err(_) => (!lock.exists()).then_some((lock, None)),
        };
        Ok(Self { manifests, locks: locks.into_iter().filter_map(present).collect() })
    }

    /// Cargo's messages go to standard error as they come. After a failure the lock files are as they were.
    pub fn check(&self) -> Result<(), String> {
        let checked = self.manifests.iter().try_for_each(|(manifest, all_targets)| check(manifest, *all_targets));
        checked.map_err(|cause| match self.restore_locks() {
            Ok(()) => cause,
            Err(error) => format!("{cause}, and Cargo.lock could not be put back: {error}"),
        })
    }

    fn restore_locks(&self) -> std::io::Result<()> {
        let mut changed = self.locks.iter().filter(|(lock, before)| fs::read(lock).ok() != *before);
        changed.try_for_each(|(lock, before)| {
            before.as_ref().map_or_else(|| fs::remove_file(lock), |it| fs::write(lock, it))
        })
    }
}

fn check(manifest: &Path, all_targets: bool) -> Result<(), String> {
    let mut cargo = Command::new("cargo");
    cargo.arg("check").args(all_targets.then_some("--all-targets")).current_dir(manifest.with_file_name(""));
    match cargo.stdin(Stdio::null()).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err("`cargo check` failed with the fixes made".to_owned()),
        Err(error) => Err(format!("`cargo check` could not be run: {error}")),
    }
}
