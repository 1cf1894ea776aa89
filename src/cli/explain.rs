//! `mcp-lint explain`.

use std::process::ExitCode;

use super::Failure;
use super::emit::write_to;
use super::selection::parse_rule;
use crate::diagnostic::Rule;
use crate::output::manual;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A name from `mcp-lint rules`
    #[arg(value_parser = parse_rule)]
    rule: &'static Rule,
}

impl Args {
    pub fn run(self) -> Result<ExitCode, Failure> {
        write_to(None, |out| manual::explain(self.rule, out))?;
        Ok(ExitCode::SUCCESS)
    }
}
