//! SARIF 2.1.0.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{View, text};
use crate::diagnostic::Finding;

pub fn write(view: &View, out: &mut dyn Write) -> io::Result<()> {
    let results: Vec<_> = view.shown.iter().map(|finding| result(finding)).collect();
    let driver = json!({ "name": "mcp-lint", "version": env!("CARGO_PKG_VERSION") });
    let log = json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": driver }, "results": results }] });
    writeln!(out, "{log:#}")
}

fn result(finding: &Finding) -> Value {
    let (start, end) = (finding.location.start, finding.location.end);
    json!({
        "ruleId": finding.rule.name,
        "level": finding.severity.label(),
        "message": { "text": text::explanation(finding) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": finding.location.path },
            "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
        } }],
    })
}
