//! Hand-written Dynamic Client Registration, requested or served.

use super::Report;
use super::http_streams::is_http_request;
use super::oauth::is_mcp_login;
use super::report::CLIENT;
use crate::protocol::{RESOURCE_METADATA, Side};
use crate::rust::{Kind, Node};
use crate::survey::{Survey, Usage, copies_field, is_off, name_has, says};

const REGISTRATION: &str = "dynamic-client-registration";

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    served_registration(survey, report);
    requested_registration(survey, report);
}

fn served_registration<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    const KEY: &str = "registration_endpoint";
    let in_metadata = |entry: &Node<'a>| {
        entry.parent().is_some_and(|it| it.entry("authorization_endpoint").is_some() || it.entry("issuer").is_some())
    };
    let is_offered = |value: Node<'a>| !is_off(value) && !copies_field(value, KEY) && !survey.spells(value, 0, KEY);
    let entries = survey
        .nodes(Kind::Entry)
        .filter(|it| it.name() == KEY && !it.has(crate::rust::Flag::Pattern))
        .filter(in_metadata);
    let entries = entries.filter(|it| it.last().is_some_and(is_offered));
    let keys = survey
        .words_equal_to(KEY)
        .map(|word| word.node)
        .filter(|key| !key.parent().is_some_and(|it| it.is(Kind::Entry)));
    let keys = keys.filter(|key| matches!(Usage::of(*key), Usage::Key { value: Some(value) } if is_offered(value)));
    let is_served =
        |node: &Node<'a>| survey.server.is_some() && survey.side_at(*node) != CLIENT && is_mcp_front(survey, *node);
    let advertised: Vec<Node<'a>> = entries.chain(keys).filter(is_served).collect();
    for node in &advertised {
        report.add(REGISTRATION, *node, Some(Side::Server), "the server advertises a `registration_endpoint`");
    }
    for word in survey.words().iter().filter(|word| word.text.ends_with("/register") && !advertised.is_empty()) {
        let is_route = match Usage::of(word.node) {
            Usage::Argument { call, position: 0 } => {
                call.called_name() == "route" && says(call.last().unwrap_or(call), &["post"])
            }
            usage => {
                matches!(usage, Usage::Matched(_))
                    || word.node.parent().is_some_and(|it| it.is(Kind::Attr) && it.short_name() == "post")
            }
        };
        let is_oauths = word.text.matches('/').count() == 1 || name_has(&word.text, &["oauth", "mcp"]);
        if is_route && is_oauths && survey.is_mcp(word.node) {
            report.add(REGISTRATION, word.node, Some(Side::Server), "the server serves client registration");
        }
    }
}

fn is_mcp_front<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    survey.is_mcp(node) || survey.words().iter().any(|word| word.text.contains(RESOURCE_METADATA))
}

fn requested_registration<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    for call in survey.calls().filter(|call| call.called_name() == "post" && is_http_request(survey, *call)) {
        let Some(function) = call.function() else { continue };
        let url = call.last().unwrap_or(call);
        let to_registration = says(url, &["regist"])
            || says(survey.program.origin(url), &["regist"])
            || name_has(function.name(), &["regist"]);
        let has_metadata = || {
            call.file.root().is_some_and(|root| says(root, &["redirecturis"])) || says(url, &["registrationendpoint"])
        };
        if !(to_registration && has_metadata() && is_mcp_login(survey, call)) {
            continue;
        }
        report.add(REGISTRATION, call, CLIENT, "the client registers itself with the authorization server");
        if survey.spellings("application_type").is_empty() {
            let body = function
                .subtree()
                .find(|it| it.is(Kind::Object) && it.entry("redirect_uris").is_some())
                .filter(|it| call.chain_end().contains(*it));
            report.add(
                "oauth-application-type",
                body.unwrap_or(call),
                CLIENT,
                "the registration request has no `application_type`",
            );
        }
    }
}
