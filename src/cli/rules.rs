//! `mcp-lint rules`.

use std::process::ExitCode;

use super::Failure;
use super::emit::write_to;
use crate::output::manual;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How to write the rules
    #[arg(long, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// One line for each rule
    Human,
    /// The whole reference
    Markdown,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        write_to(None, |out| match self.format {
            Format::Human => manual::list(out),
            Format::Markdown => manual::reference(out),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
