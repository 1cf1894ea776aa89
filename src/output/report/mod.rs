//! The migration report. [`Report`] works out what to say; `html` and `markdown` only lay it out.

mod cause;
mod html;
mod markdown;
mod plan;
#[cfg(test)]
mod tests;
mod usage;
mod verdict;
mod wire;
mod wording;

use std::io::{self, Write};

use crate::diagnostic::{Finding, Outcome};
use plan::Plan;
use usage::Usage;
use verdict::Verdict;
use wire::Wire;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One self-contained page
    Html,
    /// Short enough for a pull-request comment
    Markdown,
}

impl Format {
    pub fn write(self, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
        let report = Report::new(outcome);
        match self {
            Self::Html => html::write(&report, out),
            Self::Markdown => markdown::write(&report, out),
        }
    }
}

/// An index into [`Outcome::findings`].
type FindingId = usize;

struct Report<'a> {
    outcome: &'a Outcome,
    verdict: Verdict<'a>,
    plan: Plan<'a>,
    wire: Wire,
    usage: Usage<'a>,
}

impl<'a> Report<'a> {
    fn new(outcome: &'a Outcome) -> Self {
        let wire = Wire::new(outcome);
        let plan = Plan::new(outcome, &wire);
        Self { outcome, verdict: Verdict::new(outcome, &plan), usage: Usage::new(outcome), plan, wire }
    }

    /// In the order of the plan, so that a list cut short keeps what matters most.
    fn findings(&self) -> impl Iterator<Item = Entry<'_>> {
        self.plan.steps.iter().flat_map(move |step| {
            step.findings.iter().map(move |&id| Entry {
                id,
                finding: &self.outcome.findings[id],
                step,
                link: self.wire.link(id),
            })
        })
    }

    fn place(&self, id: &FindingId) -> String {
        wording::line(&self.outcome.findings[*id].location)
    }
}

/// A finding, and what the report has learned about it.
struct Entry<'a> {
    id: FindingId,
    finding: &'a Finding,
    step: &'a plan::Step<'a>,
    link: Option<&'a wire::Link>,
}
