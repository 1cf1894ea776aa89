//! Starting and ending server processes. All that differs between platforms is behind this module.

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

#[cfg(not(unix))]
mod other;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub use other::*;
#[cfg(unix)]
pub use unix::*;

/// Starts a program, given with its arguments, with pipes for the conversation.
/// An error names only the program, since arguments often hold credentials.
pub fn spawn(server: &[OsString], prepare: impl FnOnce(&mut Command)) -> io::Result<Child> {
    let (program, arguments) = server.split_first().ok_or_else(|| io::Error::other("no server command was given"))?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    die_with_us(&mut command);
    prepare(&mut command);
    command.spawn().map_err(|error| {
        let program = program.to_string_lossy();
        let message = match program.split_once([' ', '=']) {
            Some((first, _)) => format!(
                "cannot start `{first}…`: {error}; give the program and each argument as separate words, without a shell's syntax"
            ),
            None => format!("cannot start `{program}`: {error}"),
        };
        io::Error::new(error.kind(), message)
    })
}
