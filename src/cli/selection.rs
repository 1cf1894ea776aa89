//! The flags that choose what is checked, shared by every command that lints.

use std::path::PathBuf;

use super::Failure;
use crate::diagnostic::{Compat, Outcome, Rule};
use crate::lint::{self, Settings};
use crate::project::Root;

#[derive(Clone, Debug, clap::Args)]
pub struct Selection {
    /// Rust files, manifests, captures or folders; `-` is a capture on standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: LintOptions,
}

/// [`Selection`] without the paths, for a command that makes its own input.
#[derive(Clone, Debug, clap::Args)]
pub struct LintOptions {
    /// Report only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule, help_heading = HEADING)]
    select: Vec<&'static Rule>,
    /// Do not report these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule, help_heading = HEADING)]
    ignore: Vec<&'static Rule>,
    /// Which eras you mean to serve [default: dual]
    #[arg(long, help_heading = HEADING)]
    compat: Option<Compat>,
    /// Also check test code
    #[arg(long, help_heading = HEADING)]
    include_tests: bool,
}

const HEADING: &str = "Selection";

impl Selection {
    /// Lints the paths, then applies configuration, suppressions and the baseline.
    pub fn lint(&self) -> Result<Outcome, Failure> {
        self.options.lint(&self.paths)
    }
}

impl LintOptions {
    /// Lints `paths`, then applies configuration, suppressions and the baseline.
    pub fn lint(&self, paths: &[PathBuf]) -> Result<Outcome, Failure> {
        let settings =
            Settings { root: root()?, compat: self.compat.unwrap_or_default(), include_tests: self.include_tests };
        let mut outcome = lint::run(paths, &settings);
        let holds = |rules: &[&Rule], rule: &Rule| rules.iter().any(|known| known.name == rule.name);
        outcome.findings.retain(|finding| {
            (self.select.is_empty() || holds(&self.select, finding.rule)) && !holds(&self.ignore, finding.rule)
        });
        Ok(outcome)
    }
}

/// The folder that reported paths are relative to.
pub fn root() -> Result<Root, Failure> {
    Root::discover().map_err(|error| Failure::new(format!("the working directory cannot be read: {error}")))
}

/// A clap value parser for a rule's name.
pub fn parse_rule(name: &str) -> Result<&'static Rule, String> {
    crate::diagnostic::suggest::rule(name)
}
