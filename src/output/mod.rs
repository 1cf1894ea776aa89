//! One file per format. Each is a view of an [`Outcome`] and opens no file.

mod concise;
mod sarif;
pub mod text;

use std::io::{self, Write};

use crate::diagnostic::{Finding, Outcome, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its code, cause and cure
    Human,
    /// One line for each finding
    Concise,
    /// SARIF 2.1.0, for GitHub code scanning
    Sarif,
}

/// An outcome, and which of its findings are shown.
pub struct View<'a> {
    pub outcome: &'a Outcome,
    shown: Vec<&'a Finding>,
}

impl<'a> View<'a> {
    pub fn new(outcome: &'a Outcome, min_severity: Severity) -> Self {
        Self { outcome, shown: outcome.findings.iter().filter(|finding| finding.severity >= min_severity).collect() }
    }
}

impl Format {
    pub fn write(self, view: &View, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Human | Self::Concise => concise::write(view, out),
            Self::Sarif => sarif::write(view, out),
        }
    }
}
