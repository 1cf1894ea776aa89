//! Capture files on disk. They hold whole payloads, so only their owner may read them.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::format::MAGIC;

/// Opens a capture to add to it, which several processes may do at once.
pub fn append(path: &Path) -> io::Result<File> {
    let mut file = open(path, OpenOptions::new().append(true))?;
    if file.metadata()?.len() > 0 {
        let mut last = [0];
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        // A full disk may have cut the last record short; it must not take the next one with it.
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
    }
    Ok(file)
}

/// A capture that is about to be replaced. Until then it keeps what it held.
pub struct Replacement(File);

impl Replacement {
    pub fn open(path: &Path) -> io::Result<Self> {
        open(path, OpenOptions::new().write(true)).map(Self)
    }

    pub fn write(mut self, capture: &str) -> io::Result<()> {
        self.0.set_len(0)?;
        self.0.rewind()?;
        self.0.write_all(capture.as_bytes())
    }
}

/// Refuses anything but a new file or a capture of ours, so that a slip of the name damages nothing.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    // A FIFO would block, and /dev/stdout would mix the capture into the conversation.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    let file = options.read(true).create(true).open(path)?;
    let mut beginning = Vec::new();
    (&file).take(MAGIC.len() as u64).read_to_end(&mut beginning)?;
    if !MAGIC.starts_with(beginning.trim_ascii()) {
        return Err(io::Error::other("it exists and is not an mcp-lint capture"));
    }
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(file)
}
