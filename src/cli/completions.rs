//! `mcp-lint completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::emit::write_to;
use super::{Cli, Failure};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        // Into memory first: clap_complete panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
        write_to(None, |out| out.write_all(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
