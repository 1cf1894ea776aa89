//! Keeps a formatted file formatted. A file that rustfmt would change anyway keeps its layout.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use super::Draft;
use super::draft::fault_in;
use crate::project::walk::{FileKind, kind_of};

/// Does nothing where rustfmt is not installed.
pub fn keep_formatted(draft: &mut Draft) {
    let crlf = draft.text.contains("\r\n");
    let with_line_ends = |text: String| if crlf { text.replace('\n', "\r\n") } else { text };
    let formatted = |text: &str| format(draft, text).map(with_line_ends);
    let original = &draft.original;
    if kind_of(&original.path) == Some(FileKind::Rust)
        && (draft.creates || formatted(&original.text).as_ref() == Some(&original.text))
        && let Some(text) = formatted(&draft.text)
        && !text.is_empty()
        && fault_in(&original.path, text.clone()).is_none()
    {
        draft.text = text;
    }
}

/// With `\n` for line ends.
fn format(draft: &Draft, text: &str) -> Option<String> {
    let path = &draft.original.path;
    let mut command = Command::new("rustfmt");
    command.args(["--edition", &edition(draft)]);
    let mut configs = path.ancestors().skip(1).flat_map(|it| [it.join(".rustfmt.toml"), it.join("rustfmt.toml")]);
    if let Some(config) = configs.find(|config| config.is_file()) {
        command.arg("--config-path").arg(config);
    }
    // Away from the project, whose `rust-toolchain.toml` could make rustup download or run something else.
    command.current_dir(path.ancestors().last()?).env("RUSTUP_AUTO_INSTALL", "0");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    // rustfmt reads all its input before it writes.
    let sent = child.stdin.take()?.write_all(text.replace("\r\n", "\n").as_bytes());
    let output = child.wait_with_output().ok().filter(|output| sent.is_ok() && output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.replace("\r\n", "\n"))
}

/// The package's own, or else its workspace's.
fn edition(draft: &Draft) -> String {
    let named = |path| {
        let manifest: toml::Table = fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').parse().ok()?;
        let shared = manifest.get("workspace").and_then(|workspace| workspace.get("package"));
        let mut editions = manifest.get("package").into_iter().chain(shared).filter_map(|it| it.get("edition"));
        editions.find_map(|edition| edition.as_str().map(str::to_owned))
    };
    draft.manifests().find_map(named).unwrap_or_else(|| "2021".to_owned())
}
