//! Whether git could bring a file back.

use std::path::Path;
use std::process::Command;

/// Why `git restore` would not give the file's present content, as words that continue its name.
pub fn at_risk(file: &Path) -> Option<&'static str> {
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        // A hook's variables describe the repository from another folder.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        git.current_dir(file.parent()?).args(["--literal-pathspecs", "-c", "core.fsmonitor=false"]);
        git.args(args).arg("--").arg(file.file_name()?).output().ok()
    };
    let Some(listed) = git(&["ls-files", "-v"]) else { return Some("cannot be checked, as git does not run") };
    match listed.stdout.first() {
        _ if !listed.status.success() => Some("is not in a git repository"),
        None => Some("is not tracked by git"),
        Some(b'H') => {
            let compared = git(&["diff", "--quiet", "--no-ext-diff", "--no-textconv"]);
            (!compared.is_some_and(|it| it.status.success())).then_some("has changes that are not staged or committed")
        }
        Some(_) => Some("is unmerged, or git is told to overlook its changes"),
    }
}
