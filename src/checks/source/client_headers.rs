//! `missing-mcp-headers` in a hand-written HTTP client.

use std::collections::HashSet;

use super::Report;
use super::http_streams::is_http_request;
use super::report::{CLIENT, about};
use crate::protocol::{Transport, header, method};
use crate::rust::{Kind, Node};
use crate::survey::{Action, Speaker, Survey, Usage, name_has, says};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    if let Some(client) = survey.client.as_ref().filter(|client| client.by_hand && client.era.is_some()) {
        post_headers(survey, client, report);
    }
}

fn post_headers<'a>(survey: &Survey<'a>, client: &Speaker, report: &mut Report<'_, 'a>) {
    let is_written = |name: &&str| {
        survey
            .words_equal_to(name)
            .any(|word| !matches!(Usage::of(word.node), Usage::Lookup { .. } | Usage::Defines(_) | Usage::Printed(_)))
    };
    let names_things = method::MULTI_ROUND.into_iter().any(|it| survey.sites_of(it, Action::Sends).next().is_some());
    let required = [header::PROTOCOL_VERSION, header::METHOD, header::NAME]
        .into_iter()
        .filter(|it| *it != header::NAME || names_things);
    // A constant from a crate that is out of sight can only be known by its name.
    let is_named = |name: &&str| {
        let name = name.replace('-', "").to_lowercase();
        survey
            .nodes(Kind::Path)
            .any(|it| name_has(it.short_name(), &[&name]) && matches!(Usage::of(it), Usage::Key { .. }))
    };
    let missing: Vec<&str> = required.filter(|name| !is_written(name) && !is_named(name)).collect();
    if missing.is_empty() || client.transports == [Transport::HttpSse] {
        return;
    }
    let (mut files, mut posts) = (HashSet::new(), Vec::new());
    for call in survey
        .calls()
        .filter(|call| call.called_name() == "post" && is_http_request(survey, *call) && survey.is_mcp(*call))
    {
        let Some(function) = call.function() else { continue };
        let awaits_endpoint = survey.endpoint_events().any(|(event, _)| event.file.id == call.file.id)
            && !survey.spells(function, 1, header::SESSION_ID);
        let carries_mcp = survey.spells(function, 1, header::SESSION_ID)
            || survey.spells(function, 1, header::PROTOCOL_VERSION)
            || (survey.is_near_mcp(call) && says(function, &["jsonrpc"]))
            || survey
                .words_in(function)
                .any(|word| word.text.contains(header::EVENT_STREAM) && word.text.contains("json"));
        let mut sent = survey.sites_in(function).filter(|site| site.action == Action::Sends).peekable();
        let only_opens = sent.peek().is_some()
            && sent.all(|site| site.method == method::INITIALIZE || site.method.starts_with("notifications/"));
        let only_notifies = function.name().contains("notif");
        if carries_mcp && !awaits_endpoint && !only_opens && !only_notifies && files.insert(call.file.id) {
            let node = call.head();
            posts.push(node);
        }
    }
    // With an HTTP layer of its own, the place that sets the session header builds the request.
    let sets_session =
        |node: &Node<'a>| matches!(Usage::of(*node), Usage::Key { .. }) && survey.side_at(*node) == CLIENT;
    let headers = survey.words_equal_to(header::SESSION_ID).map(|word| word.node).find(sets_session);
    for node in headers.filter(|_| posts.is_empty()).into_iter().chain(posts) {
        let message = format!("requests are POSTed without `{}`", missing.join("`, `"));
        about(report.add("missing-mcp-headers", node, CLIENT, message), missing[0], None);
    }
}
