//! Tells a terminal that long work is still going on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;

/// Shorter work shows no progress.
pub const PROGRESS_DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// For work with no measure of its own. Nothing is drawn unless standard error is a terminal.
pub fn with_spinner<T>(message: String, work: impl FnOnce() -> T) -> T {
    let (working, ended) = mpsc::channel::<()>();
    let spin = move || {
        let lasts = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        if lasts(PROGRESS_DELAY) {
            let spinner = ProgressBar::new_spinner().with_message(message);
            while lasts(TICK) {
                spinner.tick();
            }
            spinner.finish_and_clear();
        }
    };
    thread::scope(|scope| {
        // Without a thread to spare, the work goes on unseen.
        _ = thread::Builder::new().spawn_scoped(scope, spin);
        let _working = working;
        work()
    })
}
