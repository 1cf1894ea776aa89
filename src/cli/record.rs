//! `mcp-lint record`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use super::Failure;
use crate::live::record;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The capture to add to; only its owner can read it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The server's command and its arguments, after `--`
    #[arg(value_name = "SERVER", required = true, last = true)]
    server: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        // `ExitCode` cannot hold every status that Windows has.
        std::process::exit(record::run(&self.output, &self.server).map_err(Failure::new)?)
    }
}
