//! Removed and deprecated methods that are sent or dispatched by hand.

use super::report::{about, actor};
use super::{Report, mrtr};
use crate::diagnostic::{Finding, Severity, rule};
use crate::protocol::{Side, method};
use crate::rust::Node;
use crate::survey::{Action, MethodSite, Survey};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    for site in survey.methods.iter().filter(|site| counts(survey, site)) {
        let side = site.side.or_else(|| survey.side_at(site.node));
        let verb = match site.action {
            Action::Sends | Action::Names => "sends",
            Action::Asks => "asks for",
            Action::Tests => "looks for",
            _ => "handles",
        };
        for rule in rule::triggered_by_method(&site.method) {
            let finding = report.add(&rule.name, site.node, side, format!("{} {verb} `{}`", actor(side), site.method));
            about(finding, &site.method, site.definition);
        }
        if site.action == Action::Sends && method::QUESTIONS.contains(&site.method.as_str()) {
            let message = format!("the server sends `{}` as a request of its own", site.method);
            about(mrtr::server_initiated(survey, site.node, message, report), &site.method, site.definition);
        }
        if site.action == Action::Sends && method::CHANGES.contains(&site.method.as_str()) && is_unsubscribed(survey) {
            let message = format!("the server sends `{}` but does not answer `{}`", site.method, method::LISTEN);
            if let Some(finding) = unsubscribed(survey, site.node, message, report) {
                about(finding, &site.method, None);
            }
        }
    }
}

fn counts<'a>(survey: &Survey<'a>, site: &MethodSite<'a>) -> bool {
    match site.action {
        Action::Refuses => false,
        // The name table repeats what the sends already show.
        Action::Names => survey.sites_of(&site.method, Action::Sends).all(|sent| sent.side != site.side),
        // A bare test may be on its way to a refusal, unless the side is known to serve legacy peers.
        Action::Tests => {
            let serves_legacy = site.side.and_then(|side| survey.speaker(side)).is_some_and(|it| !it.speaks_modern());
            serves_legacy || survey.sites_of(&site.method, Action::Dispatches).next().is_some()
        }
        _ => true,
    }
}

fn is_unsubscribed(survey: &Survey<'_>) -> bool {
    survey.server.as_ref().is_some_and(|server| server.by_hand)
        && survey.words_equal_to(method::LISTEN).next().is_none()
}

/// A change notification with no subscription. A legacy server meets the fault only once it has migrated.
pub fn unsubscribed<'r, 'a>(
    survey: &Survey<'a>,
    node: Node<'a>,
    message: String,
    report: &'r mut Report<'_, 'a>,
) -> Option<&'r mut Finding> {
    let server = survey
        .server
        .as_ref()
        .filter(|server| !(server.speaks_modern() && survey.is_era_aware(node, usize::from(server.by_hand))))?;
    let finding = report.add("subscription-protocol", node, Some(Side::Server), message);
    if !server.speaks_modern() {
        finding.severity = Severity::Warning;
    }
    Some(finding)
}
