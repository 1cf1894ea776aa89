//! The top of the report: whether it is broken, how much work that is, and which peers can talk to each crate.

use std::collections::{BTreeSet, HashMap};

use super::cause::{OUTDATED_SDK, Stage, with_legacy_server};
use super::plan::{Effort, Plan, Step};
use super::wording;
use crate::diagnostic::{Finding, Origin, Outcome, SdkVersion, SideVerdict, SuppressedBy};
use crate::output::text::{count, series};
use crate::protocol::revision::MODERN;
use crate::protocol::{Era, Side, Transport};

/// Errors that hurt legacy peers; all others hurt modern ones.
const HURTS_LEGACY_PEERS: [&str; 2] = ["mrtr-breaks-legacy", "narrow-legacy-fallback"];

pub struct Verdict<'a> {
    pub status: Status,
    pub headline: String,
    /// Questions and their answers.
    pub answers: Vec<(&'static str, String)>,
    pub rows: Vec<Row<'a>>,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fails,
    Partly,
    Unknown,
    Works,
}

/// A [`Speaker`] in the picture.
pub struct Row<'a> {
    pub name: &'a str,
    /// Such as "legacy server · stdio · rmcp 1.7.0".
    pub facts: String,
    pub explanation: &'a str,
    /// "clients" or "servers".
    pub peers: String,
    /// With legacy, dual-era and modern-only peers.
    pub reach: [(Status, String); 3],
}

/// One side of a crate, or a server that was probed.
pub struct Speaker<'a> {
    /// The crate or the capture, as [`wording::owner`] gives it.
    pub name: &'a str,
    path: &'a str,
    sdks: &'a [SdkVersion],
    pub side: Side,
    pub verdict: &'a SideVerdict,
}

pub fn speakers(outcome: &Outcome) -> impl Iterator<Item = Speaker<'_>> {
    let in_source = outcome.crates.iter().flat_map(|krate| {
        [(Side::Server, &krate.server), (Side::Client, &krate.client)].into_iter().filter_map(|(side, verdict)| {
            Some(Speaker { name: &krate.name, path: &krate.path, sdks: &krate.sdks, side, verdict: verdict.as_ref()? })
        })
    });
    let probed = outcome.captures.iter().filter_map(|capture| {
        let (path, verdict) = (&capture.path, capture.server.as_ref()?);
        Some(Speaker { name: path, path, sdks: &[], side: Side::Server, verdict })
    });
    in_source.chain(probed)
}

impl<'a> Verdict<'a> {
    pub fn new(outcome: &'a Outcome, plan: &Plan) -> Self {
        // A baseline keeps CI green; the code behind it still fails.
        let baselined = outcome.suppressed.iter().filter(|entry| matches!(entry.by, SuppressedBy::Baseline));
        let mut errors = HashMap::<_, Vec<_>>::new();
        for finding in outcome.findings.iter().chain(baselined.map(|entry| &entry.finding)) {
            if Stage::of(finding) == Stage::Breaks {
                errors.entry(wording::owner(finding)).or_default().push(finding);
            }
        }
        let errors_of = |speaker: &Speaker| errors.get(speaker.name).map_or(&[][..], Vec::as_slice);
        // A package's examples have verdicts of their own, but share its SDK.
        let is_outdated = |speaker: &Speaker| errors_of(speaker).iter().any(|error| error.rule.name == OUTDATED_SDK);
        let outdated: BTreeSet<_> = speakers(outcome).filter(is_outdated).map(|speaker| speaker.path).collect();
        let row = |speaker| Row::new(&speaker, errors_of(&speaker), outdated.contains(speaker.path));
        let mut rows: Vec<_> = speakers(outcome).map(row).collect();
        rows.sort_by_key(|row| row.reach[2].0);

        let (status, headline, state) = judge(outcome, errors.values().map(Vec::len).sum());
        let answers = [
            ("Is it broken?", Some(state)),
            ("How much work?", work(plan)),
            ("What first?", first_step(plan)),
            ("What is left out?", omissions(outcome)),
        ];
        let answers = answers.into_iter().filter_map(|(question, answer)| Some((question, answer?))).collect();
        Self { status, headline, answers, rows }
    }

    /// What the columns of the picture stand for.
    pub fn peers(&self) -> &str {
        let kinds: BTreeSet<_> = self.rows.iter().map(|row| row.peers.as_str()).collect();
        kinds.first().filter(|_| kinds.len() == 1).copied().unwrap_or("peers")
    }
}

/// The status, the headline, and the answer to "Is it broken?".
fn judge(outcome: &Outcome, errors: usize) -> (Status, String, String) {
    if !outcome.found_mcp() {
        let state = "Unknown. Point the report at the crates or captures that speak MCP.";
        return (Status::Unknown, "No MCP code or traffic was found".to_owned(), state.to_owned());
    }
    let shut_out = shut_out(outcome, Era::Legacy, "Modern-only");
    if !shut_out.is_empty() {
        let state = format!("Yes, for peers that have dropped the old protocol.{shut_out}");
        return (Status::Fails, format!("Not ready for MCP {MODERN}"), state);
    }
    let refusing = wording::names(with_legacy_server(outcome).into_iter().map(|(path, _)| path));
    let (status, headline, state) = if !refusing.is_empty() {
        let state = format!(
            "Yes, for peers that have dropped the old protocol. In {refusing} a server does not answer \
             `server/discover`, and its client has to fall back to the handshake."
        );
        (Status::Fails, format!("Not ready for MCP {MODERN}"), state)
    } else if errors > 0 {
        let state = format!("In part. {} will make some requests fail.", count(errors, "error"));
        (Status::Fails, format!("Some things fail on MCP {MODERN}"), state)
    } else if let Some(doubt) = doubt(outcome) {
        (
            Status::Unknown,
            format!("Readiness for MCP {MODERN} is not established"),
            format!("No error was found, but {doubt}."),
        )
    } else {
        (Status::Works, format!("Nothing found that breaks on MCP {MODERN}"), "No error was found.".to_owned())
    };
    (status, headline, state + &self::shut_out(outcome, Era::Modern, "Legacy"))
}

/// Sentences on the peers that cannot talk to the crates of a single era.
fn shut_out(outcome: &Outcome, era: Era, peers: &str) -> String {
    let sentence = |wanted: Side| {
        let affected = speakers(outcome).filter(|speaker| speaker.side == wanted && speaker.verdict.era == Some(era));
        let names = wording::names(affected.map(|speaker| speaker.name));
        match wanted {
            _ if names.is_empty() => String::new(),
            Side::Server => format!(" {peers} clients cannot connect to {names}."),
            Side::Client => format!(" {peers} servers cannot be reached from {names}."),
        }
    };
    sentence(Side::Server) + &sentence(Side::Client)
}

/// Why the absence of errors proves little.
fn doubt(outcome: &Outcome) -> Option<String> {
    let is_known = |verdict: &SideVerdict| verdict.era.is_some();
    let unclear = outcome.crates.iter().filter(|krate| {
        let mut sides = krate.server.iter().chain(&krate.client).peekable();
        sides.peek().is_none() || !sides.all(is_known)
    });
    let unclear = wording::names(unclear.map(|krate| krate.name.as_str()));
    let mut conversations = outcome.captures.iter().flat_map(|capture| &capture.conversations);
    if !unclear.is_empty() {
        Some(format!("the source does not show which revisions are spoken by {unclear}"))
    } else if !speakers(outcome).any(|speaker| is_known(speaker.verdict))
        && !conversations.any(|seen| seen.era == Some(Era::Modern))
    {
        Some("no conversation in the captures kept to the modern protocol".to_owned())
    } else {
        (!outcome.problems.is_empty()).then(|| "some input could not be analysed".to_owned())
    }
}

fn work(plan: &Plan) -> Option<String> {
    let urgent = plan.in_stage(Stage::Breaks);
    let mut sentences = Vec::new();
    if !urgent.is_empty() {
        sentences.push(format!("{} to fix what breaks, {}.", count(urgent.len(), "step"), efforts(urgent)));
    }
    let (risks, deprecations) = (plan.in_stage(Stage::Review), plan.in_stage(Stage::Deprecated));
    let mut later = Vec::new();
    if !risks.is_empty() {
        later.push(format!("{} to look at", count(risks.len(), "risk")));
    }
    if !deprecations.is_empty() {
        later.push(format!("{} to replace", count(deprecations.len(), "deprecated feature")));
    }
    sentences.extend(series(later).map(|later| format!("{}{later}.", if urgent.is_empty() { "" } else { "Then " })));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// "2 automatic and 1 needing a decision".
fn efforts(steps: &[Step]) -> String {
    let mut tally = [("automatic", 0), ("partly automatic", 0), ("needing a decision", 0)];
    for step in steps {
        let kind = match step.effort {
            Effort::Automatic => 0,
            Effort::Partly { .. } => 1,
            Effort::Decision | Effort::Nothing => 2,
        };
        tally[kind].1 += 1;
    }
    let phrase = |(kind, number): (&str, usize)| match number {
        0 => None,
        1 if steps.len() == 1 => Some(kind.to_owned()),
        all if all == steps.len() => Some(format!("each {kind}")),
        some => Some(format!("{some} {kind}")),
    };
    series(tally.into_iter().filter_map(phrase)).unwrap_or_default()
}

fn first_step(plan: &Plan) -> Option<String> {
    let step = plan.steps.first().filter(|step| step.stage != Stage::Stays)?;
    Some(match (step.command(), step.effort) {
        (Some(command), Effort::Automatic) => format!("{}: run `{command}`.", step.title),
        (Some(command), _) => format!("{}. `{command}` does part of it.", step.title),
        (None, _) if step.help.starts_with(step.title) => step.help.to_owned(),
        (None, _) => format!("{}. {}", step.title, step.help),
    })
}

fn omissions(outcome: &Outcome) -> Option<String> {
    let mut parts = Vec::new();
    if !outcome.suppressed.is_empty() {
        let errors = outcome.suppressed.iter().filter(|entry| Stage::of(&entry.finding) == Stage::Breaks).count();
        let among = if errors > 0 { format!(" ({} among them)", count(errors, "error")) } else { String::new() };
        parts.push(count(outcome.suppressed.len(), "suppressed finding") + &among);
    }
    let unread: BTreeSet<_> = outcome.problems.iter().map(|problem| &problem.path).collect();
    if !unread.is_empty() {
        parts.push(format!("{} that could not be fully analysed", count(unread.len(), "file")));
    }
    if outcome.excluded_files > 0 {
        parts.push(format!("{} excluded by configuration", count(outcome.excluded_files, "file")));
    }
    series(parts).map(|parts| format!("The plan does not cover {parts}."))
}

impl<'a> Row<'a> {
    /// `errors` are those of the whole crate or capture.
    fn new(speaker: &Speaker<'a>, errors: &[&Finding], on_outdated_sdk: bool) -> Self {
        let &Speaker { name, sdks, side, verdict, .. } = speaker;
        let on_side = |finding: &Finding| {
            let (Origin::Source { side: at_fault, .. } | Origin::Capture { side: at_fault, .. }) = finding.origin;
            at_fault != Some(side.peer())
        };
        let rules = || errors.iter().filter(|finding| on_side(finding)).map(|finding| finding.rule.name.as_str());
        let with_legacy = rules().filter(|name| HURTS_LEGACY_PEERS.contains(name)).count();
        let connects = |errors| match errors {
            0 => (Status::Works, "Works".to_owned()),
            _ => (Status::Partly, format!("Connects, with {}", count(errors, "error"))),
        };
        let (legacy, modern) = (connects(with_legacy), connects(rules().count() - with_legacy));
        let refused = (Status::Fails, "Cannot connect".to_owned());
        let exits_on_probe = on_outdated_sdk && side == Side::Server && verdict.transports.contains(&Transport::Stdio);
        let reach = match verdict.era {
            Some(Era::Legacy) if exits_on_probe => {
                [legacy, (Status::Partly, "May fail over stdio".to_owned()), refused]
            }
            Some(Era::Legacy) => [legacy, (Status::Works, "Works, as legacy".to_owned()), refused],
            Some(Era::Dual) => [legacy, modern.clone(), modern],
            Some(Era::Modern) => [refused, modern.clone(), modern],
            None => std::array::from_fn(|_| (Status::Unknown, "Unknown".to_owned())),
        };
        let role = verdict.era.map_or(side.label().to_owned(), |era| format!("{} {}", era.label(), side.label()));
        let transports = verdict.transports.iter().map(|transport| transport.label().to_owned());
        let sdks = sdks.iter().map(|sdk| format!("{} {}", sdk.name, sdk.version));
        Self {
            name,
            facts: std::iter::once(role).chain(transports).chain(sdks).collect::<Vec<_>>().join(" · "),
            explanation: &verdict.explanation,
            peers: format!("{}s", side.peer().label()),
            reach,
        }
    }
}

impl Status {
    /// Says the same as the colour, for print and for those who cannot see it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Works => "✓",
            Self::Partly => "!",
            Self::Fails => "✗",
            Self::Unknown => "?",
        }
    }
}
