//! `mcp-lint check`.

use std::process::ExitCode;

use super::Failure;
use super::emit::OutputOptions;
use super::fix::FixOptions;
use super::selection::Selection;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    fixes: FixOptions,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        self.fixes.run(&self.selection, &self.output)
    }
}
