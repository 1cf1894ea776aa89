//! Signals and process groups.

use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::thread;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Calls `handle` for each signal that would have ended us.
pub fn on_signal(handle: impl Fn(i32) + Send + 'static) -> io::Result<()> {
    // Past a limit on file size, a write to the capture should fail, not kill.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    thread::spawn(move || signals.forever().for_each(handle));
    Ok(())
}

pub fn send_signal(process: u32, signal: i32) {
    if let (Some(process), Some(signal)) = (pid(process), Signal::from_named_raw(signal)) {
        let _ = kill_process(process, signal);
    }
}

pub fn die_of(signal: i32) {
    let _ = emulate_default_handler(signal);
}

/// Ends this process by the signal that ended the other, if one did.
pub fn die_like(status: ExitStatus) {
    if let Some(signal) = status.signal() {
        die_of(signal);
    }
}

/// SIGKILL cannot be caught and passed on, but Linux will pass it on for us.
pub(super) fn die_with_us(_command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe {
        _command.pre_exec(|| {
            let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
            Ok(())
        });
    }
}

/// Lets a launcher, such as `npx`, be ended together with all that it starts.
pub fn lead_group(command: &mut Command) {
    command.process_group(0);
}

pub fn ask_group_to_end(leader: &mut Child) {
    if let Some(leader) = pid(leader.id()) {
        let _ = kill_process_group(leader, Signal::TERM);
    }
}

pub fn kill_group(leader: u32) {
    if let Some(leader) = pid(leader) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

pub fn close_stdin() {
    let _ = File::open("/dev/null").map(rustix::stdio::dup2_stdin);
}

pub fn close_stdout() {
    let _ = File::options().write(true).open("/dev/null").map(rustix::stdio::dup2_stdout);
}

fn pid(process: u32) -> Option<Pid> {
    Pid::from_raw(process.try_into().ok()?)
}
