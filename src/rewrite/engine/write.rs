//! Writes drafts, all or none. Whatever needs space on the disk is done before the first file is replaced.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Draft, Plan};

/// Files that were replaced. Dropping it keeps the new ones.
#[derive(Default)]
pub struct Written<'a> {
    /// Each with a copy of the old file, so that going back needs no space either.
    files: Vec<(&'a Draft, Option<TempPath>)>,
    new_folders: Vec<PathBuf>,
}

impl Plan {
    /// The error says what went wrong and what state the files are in.
    pub fn write(&self) -> Result<Written<'_>, String> {
        let mut written = Written::default();
        match written.replace(self) {
            Ok(()) => Ok(written),
            Err(cause) => Err(format!("{cause}; {}", written.undo())),
        }
    }
}

impl<'a> Written<'a> {
    fn replace(&mut self, plan: &'a Plan) -> Result<(), String> {
        let failed =
            |draft: &Draft, error: io::Error| format!("{} cannot be written: {}", draft.original.name, error.kind());
        let mut staged = Vec::new();
        for draft in plan.drafts.values() {
            staged.push((draft, self.stage(draft).map_err(|error| failed(draft, error))?));
        }
        if let Some(changed) = plan.drafts.values().find(|draft| !is_as_read(draft)) {
            return Err(format!("{} changed while it was being checked", changed.original.name));
        }
        // New files first: if the process dies midway, no `mod` line lacks its file.
        staged.sort_by_key(|(draft, _)| !draft.creates);
        for (draft, (new, old)) in staged {
            new.persist(draft.real_path()).map_err(|error| failed(draft, error.error))?;
            self.files.push((draft, old));
        }
        Ok(())
    }

    fn stage(&mut self, draft: &Draft) -> io::Result<(TempPath, Option<TempPath>)> {
        let (path, [old, new]) = (draft.real_path(), draft.contents());
        let folder = path.parent().unwrap_or(&path);
        self.new_folders.extend(folder.ancestors().take_while(|it| !it.exists()).map(Path::to_owned));
        fs::create_dir_all(folder)?;
        let model = (!draft.creates).then(|| path.metadata()).transpose()?;
        let backup = model.as_ref().map(|model| temporary(folder, &old, Some(model))).transpose()?;
        Ok((temporary(folder, &new, model.as_ref())?, backup))
    }

    /// Puts the old files back, and says how that went.
    pub fn undo(self) -> String {
        let mut left = Vec::new();
        for (draft, old) in self.files.into_iter().rev() {
            let (path, [_, new]) = (draft.real_path(), draft.contents());
            let put_back = || old.map_or_else(|| fs::remove_file(&path), |old| Ok(old.persist(&path)?));
            if !holds(&path, &new) || put_back().is_err() {
                left.push(draft.original.name.as_str());
            }
        }
        for folder in self.new_folders {
            // It stays if someone has put a file in it.
            let _ = fs::remove_dir(folder);
        }
        if left.is_empty() {
            "every file is as it was".to_owned()
        } else {
            format!("these were edited meanwhile or could not be put back: {}", left.join(", "))
        }
    }
}

fn is_as_read(draft: &Draft) -> bool {
    let (path, [old, _]) = (&draft.original.path, draft.contents());
    if draft.creates { path.symlink_metadata().is_err() } else { holds(path, &old) }
}

fn holds(path: &Path, content: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| bytes == content.as_bytes())
}

/// With the owner and permissions of `model`, or else those of any new file.
pub fn temporary(folder: &Path, content: &str, model: Option<&fs::Metadata>) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix(".mcp-lint-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(model) = model {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; for anyone else it becomes their own, as in an editor.
            let _ = fchown(file.as_file(), Some(model.uid()), Some(model.gid()));
        }
        file.as_file().set_permissions(model.permissions())?;
    }
    file.as_file_mut().write_all(content.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
