//! A GitLab Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::json_stream::{self, Each};
use super::{View, text};
use crate::diagnostic::{Finding, Severity};

pub fn write(view: &View, out: &mut dyn Write) -> io::Result<()> {
    json_stream::write(&Each(view.shown.iter().map(|finding| issue(finding))), out)
}

fn issue(finding: &Finding) -> Value {
    let location = &finding.location;
    json!({
        "check_name": finding.rule.name,
        "description": format!("{}: {}", finding.rule.name, text::headline(finding)),
        "content": { "body": text::explanation_with_link(finding) },
        "severity": match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        "fingerprint": finding.fingerprint.to_string(),
        "location": { "path": location.path, "lines": { "begin": location.start.line, "end": location.end.line } },
    })
}
