//! Everything that one run learned. Every output format is a view of it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Finding, Position};
use crate::protocol::{Era, Transport};

#[derive(Debug, Default)]
pub struct Outcome {
    /// Of every severity, in [`Finding::sort_key`] order.
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    pub problems: Vec<Problem>,
    /// The crates that hold MCP code.
    pub crates: Vec<CrateVerdict>,
    pub captures: Vec<CaptureSummary>,
    /// Rust files and manifests looked at, with or without MCP code.
    pub source_files: usize,
}

#[derive(Debug)]
pub struct Suppressed {
    pub finding: Finding,
    pub by: SuppressedBy,
}

#[derive(Clone, Debug)]
pub enum SuppressedBy {
    Comment { reason: String },
    Baseline,
}

/// An input, or a part of one, that was not analysed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: String,
    pub position: Option<Position>,
    /// Continues the file's name: "does not parse: expected `;`".
    pub message: String,
    /// The user named this input and it cannot be read, so the run exits 2.
    pub fatal: bool,
}

impl Problem {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), position: None, message: message.into(), fatal: false }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CrateVerdict {
    pub name: String,
    /// The manifest, or the file itself if it has none.
    pub path: String,
    pub sdks: Vec<SdkVersion>,
    pub server: Option<SideVerdict>,
    pub client: Option<SideVerdict>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SdkVersion {
    pub name: String,
    /// The locked version, or else the requirement as written.
    pub version: String,
    pub locked: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct SideVerdict {
    /// `None` where the evidence is not enough.
    pub era: Option<Era>,
    pub transports: Vec<Transport>,
    /// Plain words, such as "modern clients cannot connect: rmcp 1.7.0 predates 2026-07-28".
    pub explanation: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct CaptureSummary {
    pub path: String,
    /// For people, such as "HAR".
    pub format: String,
    pub messages: usize,
    pub conversations: Vec<ConversationSummary>,
    /// What was not recorded and so could not be judged, as phrases with counts.
    pub unjudged: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ConversationSummary {
    /// Name and version, as each side gave them.
    pub client: Option<String>,
    pub server: Option<String>,
    pub transport: Option<Transport>,
    /// `Dual` if it holds exchanges of both eras.
    pub era: Option<Era>,
    pub messages: usize,
    /// The protocol's own methods that were seen.
    pub methods: BTreeSet<String>,
}
