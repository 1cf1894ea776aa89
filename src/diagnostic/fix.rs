//! A rewrite, as byte splices on the original text.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::SourceText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Safety {
    /// Applied by `--fix`.
    Safe,
    /// A migration, which also needs `--unsafe-fixes`.
    Unsafe,
}

/// Applied whole or not at all.
#[derive(Clone, Debug)]
pub struct Fix {
    /// An imperative phrase, such as "Add cache hints".
    pub title: String,
    pub safety: Safety,
    pub changes: Vec<FileChange>,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    /// The text that the edits refer to; empty for a new file.
    pub file: Arc<SourceText>,
    pub creates: bool,
    /// In order, and not overlapping.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    /// The `part` of `original` that holds the edits, with them made.
    pub fn apply_all(edits: &[Self], original: &str, part: Range<usize>) -> String {
        let mut result = String::with_capacity(part.len());
        let mut copied = part.start;
        for edit in edits {
            result.push_str(&original[copied..edit.range.start]);
            result.push_str(&edit.text);
            copied = edit.range.end;
        }
        result + &original[copied..part.end]
    }
}

impl FileChange {
    /// The file's text with the edits made.
    pub fn result(&self) -> String {
        Edit::apply_all(&self.edits, &self.file.text, 0..self.file.text.len())
    }

    /// A unified diff that `git apply` takes.
    pub fn diff(&self) -> String {
        let name = &self.file.name;
        let old_name = if self.creates { "/dev/null".to_owned() } else { format!("a/{name}") };
        similar::TextDiff::from_lines(self.file.text.as_str(), self.result().as_str())
            .unified_diff()
            .header(&old_name, &format!("b/{name}"))
            .to_string()
    }
}
