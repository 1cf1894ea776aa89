//! Remedies for findings: one file or folder for each rewrite, and the engine that applies them.
//!
//! A rewrite looks only at the findings of its own rules, so a clean crate costs nothing. It need not do everything
//! at once: the engine checks the result again and repeats, and runs rustfmt on files that were formatted before.

mod cache_hints;
pub mod engine;
mod error_code;
mod hand;
pub mod manifest;
pub mod module;
pub mod patch;
mod rmcp;
mod sketch;
mod template;
mod tool_order;
mod version_constant;

use crate::diagnostic::{Finding, Location, Remedy};
use crate::rust::{Crate, Kind, Node, Program};
use crate::survey::Survey;

type Rewrite = fn(&Survey<'_>, &mut [Finding]);

const REWRITES: &[Rewrite] = &[
    cache_hints::attach,
    error_code::attach,
    tool_order::attach,
    version_constant::attach,
    hand::server::attach,
    hand::client::attach,
    rmcp::upgrade::attach,
    rmcp::mrtr::attach,
    rmcp::client::attach,
    rmcp::cache_hints::attach,
    sketch::attach,
];

/// Gives one crate's findings their fixes, sketches, or reasons for having neither.
pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    for rewrite in REWRITES {
        rewrite(survey, findings);
    }
}

/// Why a rewrite would not be safe.
#[derive(Clone, Debug)]
pub struct Decline {
    reason: String,
    blocker: Option<Box<Location>>,
}

impl Decline {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), blocker: None }
    }

    pub fn at(blocker: Node<'_>, reason: impl Into<String>) -> Self {
        Self::at_location(blocker.location(), reason)
    }

    pub fn at_location(blocker: Location, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), blocker: Some(Box::new(blocker)) }
    }
}

impl From<Decline> for Remedy {
    fn from(decline: Decline) -> Self {
        Self::Declined { reason: decline.reason, blocker: decline.blocker.map(|location| *location) }
    }
}

/// The innermost node that a location points at. `None` in a manifest.
pub fn node_at<'a>(program: &'a Program, krate: &Crate, location: &Location) -> Option<Node<'a>> {
    let file = program.file_named(krate, &location.path)?;
    file.root()?.focused_on(&location.bytes)
}

/// Gives each finding of the rule a remedy of its own, made from the node that it points at, or leaves it for
/// another rewrite. A legal legacy path gets none.
fn offer_each<'a>(
    survey: &Survey<'a>,
    rule: &str,
    findings: &mut [Finding],
    remedy: impl Fn(&Finding, Node<'a>) -> Option<Result<Remedy, Decline>>,
) {
    for finding in findings.iter_mut().filter(|it| it.rule.name == rule && !it.fallback && it.remedy.is_none()) {
        let made = node_at(survey.program, survey.krate, &finding.location).and_then(|node| remedy(finding, node));
        finding.remedy = made.map(|made| made.unwrap_or_else(Remedy::from));
    }
}

/// Whether other packages may name the item. A `pub` item of a private module counts, as it may be re-exported.
fn is_exported(program: &Program, item: Node<'_>) -> bool {
    let after_attributes = item.children_of(Kind::Attr).last().map_or(item.range().start, |it| it.range().end);
    let words = &item.file.source.text[after_attributes..item.range().end];
    let mut code = words.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    program.crate_of(item.file).target.library_root.is_some() && code.next().is_some_and(|it| it.starts_with("pub "))
}
