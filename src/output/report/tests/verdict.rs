use super::super::Report;
use super::super::verdict::Status::{self, Fails, Partly, Unknown, Works};
use super::*;
use crate::diagnostic::{Problem, SuppressedBy};

/// The overall status, and the reach of the only crate.
fn judged(outcome: &Outcome) -> (Status, [Status; 3]) {
    let verdict = Report::new(outcome).verdict;
    (verdict.status, verdict.rows[0].reach.each_ref().map(|(status, _)| *status))
}

fn one_server(era: Option<Era>, rules: &[&str]) -> Outcome {
    outcome(vec![server("a", era)], rules.iter().map(|rule| in_server("a", rule)).collect())
}

#[test]
fn reach_follows_the_era_and_the_errors() {
    let cases: [(_, &[&str], _); 7] = [
        (Some(Era::Legacy), &["missing-discover"], (Fails, [Works, Works, Fails])),
        (Some(Era::Legacy), &["outdated-sdk"], (Fails, [Works, Partly, Fails])),
        (Some(Era::Dual), &["roots"], (Works, [Works, Works, Works])),
        (Some(Era::Dual), &["missing-cache-hints"], (Fails, [Works, Partly, Partly])),
        (Some(Era::Dual), &["mrtr-breaks-legacy"], (Fails, [Partly, Works, Works])),
        (Some(Era::Modern), &[], (Works, [Fails, Works, Works])),
        (None, &[], (Unknown, [Unknown, Unknown, Unknown])),
    ];
    for (era, rules, expected) in cases {
        assert_eq!(judged(&one_server(era, rules)), expected, "{era:?} {rules:?}");
    }
}

#[test]
fn an_error_of_the_client_does_not_count_against_the_server() {
    let mut outcome = one_server(Some(Era::Dual), &["input-required-unhandled"]);
    outcome.findings[0].origin =
        Origin::Source { krate: "a".to_owned(), side: Some(Side::Client), item: String::new() };
    assert_eq!(judged(&outcome), (Fails, [Works, Works, Works]));
}

#[test]
fn a_baseline_does_not_make_a_crate_work() {
    let mut outcome = one_server(Some(Era::Dual), &["missing-cache-hints"]);
    outcome.suppress(|_| Some(SuppressedBy::Baseline));
    assert_eq!(judged(&outcome), (Fails, [Works, Partly, Partly]));
    assert!(render(Format::Markdown, &outcome).contains("1 suppressed finding (1 error among them)"));
}

#[test]
fn thin_evidence_is_not_called_clean() {
    let unread = Outcome { problems: vec![Problem::new("b.rs", "does not parse")], ..one_server(Some(Era::Dual), &[]) };
    let only_legacy_traffic = Outcome { captures: capture(&[("c", "s", Era::Legacy)]), ..Outcome::default() };
    for outcome in [Outcome::default(), unread, only_legacy_traffic] {
        assert_eq!(Report::new(&outcome).verdict.status, Unknown);
    }
}

#[test]
fn a_probed_server_is_judged_like_a_crate() {
    let probed = |era| {
        let mut captures = capture(&[("mcp-lint 0.1.0", "s", Era::Dual)]);
        captures[0].server = server("", Some(era)).server;
        judged(&Outcome { captures, ..Outcome::default() })
    };
    assert_eq!(probed(Era::Legacy), (Fails, [Works, Works, Fails]));
    assert_eq!(probed(Era::Dual), (Works, [Works, Works, Works]));
}

#[test]
fn a_server_that_traffic_shows_to_be_legacy_has_one_step() {
    let findings = || {
        vec![
            on_wire(0, Side::Server, "missing-discover", Severity::Error),
            on_wire(0, Side::Server, "initialize-handshake", Severity::Warning),
        ]
    };
    for probed in [None, server("", Some(Era::Legacy)).server] {
        let mut captures = capture(&[("c", "s", Era::Dual)]);
        captures[0].server = probed;
        let outcome = Outcome { captures, findings: findings(), ..Outcome::default() };
        let report = Report::new(&outcome);
        assert!(report.verdict.headline.starts_with("Not ready"), "{}", report.verdict.headline);
        let titles: Vec<_> = report.plan.steps.iter().map(|step| step.title).collect();
        assert_eq!(titles, ["Serve the modern protocol beside the legacy one"]);
    }
}
