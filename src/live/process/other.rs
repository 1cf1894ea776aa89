//! Platforms without signals. A console's Ctrl-C reaches the server by itself.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub fn on_signal(_handle: impl Fn(i32) + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub fn send_signal(_process: u32, _signal: i32) {}

pub fn die_of(_signal: i32) {}

pub fn die_like(_status: ExitStatus) {}

pub(super) fn die_with_us(_command: &mut Command) {}

pub fn lead_group(_command: &mut Command) {}

pub fn ask_group_to_end(leader: &mut Child) {
    let _ = leader.kill();
}

pub fn kill_group(_leader: u32) {}

pub fn close_stdin() {}

pub fn close_stdout() {}
