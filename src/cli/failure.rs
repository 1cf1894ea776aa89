//! Why a command could not do its job.

use std::fmt::Display;
use std::process::ExitCode;

use super::emit::say;
use crate::diagnostic::Problem;
use crate::output::text;

pub const EXIT_FINDINGS: u8 = 1;
pub const EXIT_FAILURE: u8 = 2;

#[derive(Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    pub fn report(self) -> ExitCode {
        say(format_args!("error: {}", self.0));
        ExitCode::from(EXIT_FAILURE)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(text::problem(&problem))
    }
}
