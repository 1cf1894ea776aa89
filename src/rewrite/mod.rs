//! Remedies for findings: one file or folder for each rewrite, and the engine that applies them.
//!
//! A rewrite looks only at the findings of its own rules, so a clean crate costs nothing. It need not do everything
//! at once: the engine checks the result again and repeats, and runs rustfmt on files that were formatted before.

pub mod engine;
pub mod manifest;
pub mod module;
pub mod patch;

use crate::diagnostic::{Finding, Location, Remedy};
use crate::rust::{Crate, Node, Program};

type Rewrite = for<'a> fn(&'a Program, &'a Crate, &mut [Finding]);

const REWRITES: &[Rewrite] = &[];

/// Gives one crate's findings their fixes, sketches, or reasons for having neither.
pub fn attach<'a>(program: &'a Program, krate: &'a Crate, findings: &mut [Finding]) {
    for rewrite in REWRITES {
        rewrite(program, krate, findings);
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
        Self { reason: reason.into(), blocker: Some(Box::new(blocker.location())) }
    }
}

impl From<Decline> for Remedy {
    fn from(decline: Decline) -> Self {
        Self::Declined { reason: decline.reason, blocker: decline.blocker.map(|location| *location) }
    }
}

/// The innermost node that a location points at. `None` in a manifest.
pub fn node_at<'a>(program: &'a Program, krate: &Crate, location: &Location) -> Option<Node<'a>> {
    let file = program.files(krate).iter().find(|file| file.source.name == location.path)?;
    let mut nodes = file.root()?.subtree();
    nodes
        .clone()
        .rfind(|node| node.focus() == location.bytes)
        .or_else(|| nodes.rfind(|it| it.range() == location.bytes))
}
