//! The folder that reported paths are relative to.

use std::io;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    /// The repository around the working directory, or the working directory outside one.
    pub fn discover() -> io::Result<Self> {
        let here = std::env::current_dir()?.canonicalize()?;
        Ok(Self(repository_of(&here).unwrap_or(&here).to_owned()))
    }

    pub fn at(folder: &Path) -> io::Result<Self> {
        folder.canonicalize().map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// How an absolute path is shown: relative to the root, with `/`.
    pub fn name_of(&self, path: &Path) -> String {
        let shared = self.0.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        let up = self.0.components().skip(shared).map(|_| Component::ParentDir);
        let parts = up.chain(path.components().skip(shared));
        parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

pub(super) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
