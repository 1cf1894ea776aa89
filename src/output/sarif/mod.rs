//! SARIF 2.1.0, within what GitHub code scanning takes.

mod objects;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::{Value, json};

use super::View;
use super::json_stream::{self, Each};
use crate::diagnostic::{Finding, Fix};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// How many of the results that share a fix carry it. Without a bound the log would be quadratic.
const COPIES_OF_A_FIX: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub results: usize,
    pub gzipped_bytes: usize,
}

const GITHUB: Limits = Limits { results: 25_000, gzipped_bytes: 10_000_000 };

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<Results> {
    tool: Value,
    column_kind: &'static str,
    invocations: [Value; 1],
    results: Results,
}

/// Returns a message if results were cut.
pub fn write(view: &View, out: &mut dyn Write) -> io::Result<Option<String>> {
    write_within(GITHUB, view, out)
}

pub(super) fn write_within(limits: Limits, view: &View, out: &mut dyn Write) -> io::Result<Option<String>> {
    let total = view.shown.len();
    let mut room = total.min(limits.results);
    loop {
        let cut = (room < total).then(|| {
            format!(
                "the SARIF holds the {room} most severe of {total} results, to stay within the limits of GitHub code \
                 scanning; --format json has them all"
            )
        });
        let mut log = Vec::new();
        write_log(view, &most_severe(&view.shown, room), cut.as_deref(), &mut log)?;
        if room == 0 || log.len() <= limits.gzipped_bytes || gzipped_size(&log)? <= limits.gzipped_bytes {
            return out.write_all(&log).map(|()| cut);
        }
        room /= 2;
    }
}

/// In their original order.
fn most_severe<'a>(findings: &[&'a Finding], room: usize) -> Vec<&'a Finding> {
    let mut kept: Vec<_> = (0..findings.len()).collect();
    kept.sort_by_key(|&index| Reverse(findings[index].severity));
    kept.truncate(room);
    kept.sort_unstable();
    kept.into_iter().map(|index| findings[index]).collect()
}

/// At the fastest level, which gives more bytes than the uploader's.
fn gzipped_size(bytes: &[u8]) -> io::Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len())
}

fn write_log(view: &View, findings: &[&Finding], cut: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> = findings.iter().map(|finding| (&finding.rule.name, finding.rule)).collect();
    let rule_index: HashMap<_, _> = rules.keys().zip(0..).collect();
    let fixes = fixes_to_carry(findings);
    let results = findings.iter().zip(&fixes);
    let results = results.map(|(finding, &fix)| objects::result(finding, rule_index[&&finding.rule.name], fix));
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.values().map(|rule| objects::rule(rule))),
    });
    let run = Run {
        tool: json!({ "driver": driver }),
        column_kind: "unicodeCodePoints",
        invocations: [objects::invocation(&view.outcome.problems, cut)],
        results: Each(results),
    };
    json_stream::write(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] }, out)
}

fn fixes_to_carry<'a>(findings: &[&'a Finding]) -> Vec<Option<&'a Fix>> {
    let mut copies = HashMap::new();
    let carried = |finding: &&'a Finding| {
        let fix = finding.fix()?;
        let copies = copies.entry(Arc::as_ptr(fix)).or_insert(0);
        *copies += 1;
        (*copies <= COPIES_OF_A_FIX).then_some(&**fix)
    };
    findings.iter().map(carried).collect()
}
