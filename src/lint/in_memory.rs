//! Checks a capture that this run has just made, under the working directory's configuration.

use super::configs::Configs;
use super::{Request, captures};
use crate::diagnostic::{Outcome, Problem, fingerprint};

pub fn run(name: &str, capture: &str, request: &Request) -> Result<Outcome, Problem> {
    let config = Configs::new(&request.root, request.config.as_deref())?.of_working_directory()?;
    let mut outcome = captures::check_reader(name, capture.as_bytes(), request.compat.unwrap_or(config.compat));
    fingerprint::assign(&mut outcome.findings);
    request.set_levels(&mut outcome, |_| &config);
    outcome.checked = [name.to_owned()].into();
    Ok(outcome)
}
