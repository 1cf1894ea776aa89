//! `connection-state` that the handshake leaves: gates, and what a server keeps about its client.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Report;
use crate::diagnostic::{Finding, rule};
use crate::project::sdk::Supply;
use crate::protocol::{Side, Transport, method};
use crate::rust::{Kind, Node};
use crate::survey::{Entrance, SdkSite, Survey, name_has, says};

const HANDSHAKE: [&str; 2] = [method::INITIALIZE, method::INITIALIZED];
const WRITES: [&str; 7] = ["get_or_init", "get_or_try_init", "store", "set", "replace", "get_or_insert", "swap"];

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let Some(server) = &survey.server else { return };
    let (openings, requests): (Vec<_>, Vec<_>) =
        survey.entrances.iter().partition(|it| HANDSHAKE.contains(&it.method.as_str()));
    let handshake: Vec<Node<'a>> = openings.iter().flat_map(|it| handshake_code(survey, it.code)).collect();
    let written: BTreeMap<Node<'a>, Node<'a>> = handshake
        .iter()
        .flat_map(|code| code.subtree())
        .filter_map(|it| Some((place_written(survey, it)?, it)))
        .collect();
    if written.is_empty() {
        return;
    }
    // A helper that the handshake shares with the handlers is still theirs, unless it does the writing.
    let handlers = handler_code(survey, &requests);
    let is_shared = |code: &Node<'a>| handlers.contains(code) && !written.values().any(|write| code.contains(*write));
    let handshake: Vec<Node<'a>> = handshake.into_iter().filter(|code| !is_shared(code)).collect();
    let names: HashSet<&str> = written.keys().map(|place| place.name()).collect();
    let mut uses = Vec::new();
    let for_requests = &routing_code(survey) | &handlers;
    let serves_request = |site: &Node<'a>| site.ancestors().any(|it| for_requests.contains(&it));
    for read in for_requests.iter().copied().flat_map(Node::subtree).filter(|it| names.contains(it.name())) {
        let Some((place, write)) = place_of(survey, read).and_then(|place| written.get_key_value(&place)) else {
            continue;
        };
        if place_written(survey, read).is_none()
            && !is_only_logged(read)
            && !handshake.iter().any(|code| code.contains(read))
        {
            uses.extend(
                through_getter(survey, read, &handshake)
                    .into_iter()
                    .filter(serves_request)
                    .map(|site| (*place, site, *write)),
            );
        }
    }
    uses.sort_by_key(|(place, site, _)| (*place, *site));
    uses.dedup_by_key(|(place, site, _)| (*place, site.function()));
    for (place, site, write) in
        uses.into_iter().filter(|(_, site, _)| !(server.speaks_modern() && is_legacy_only(survey, *site)))
    {
        let message = format!("a request depends on `{}`, which the handshake sets", place.name());
        report.add("connection-state", site, Some(Side::Server), message).relate(write.location(), "set here");
    }
}

/// The branch or hook, and the functions that it calls, but not a dispatcher that it hands the message on to.
fn handshake_code<'a>(survey: &Survey<'a>, code: Node<'a>) -> Vec<Node<'a>> {
    let dispatches =
        |it: &Node<'a>| survey.sites_in(*it).any(|site| site.branch.is_some() && site.method.starts_with("tools/"));
    let near = survey.program.reach(code, 1);
    if near.iter().any(dispatches) {
        vec![code]
    } else {
        survey.program.reach(code, 2).into_iter().filter(|it| !dispatches(it)).collect()
    }
}

/// The functions that look at a request's method, with their helpers.
fn routing_code<'a>(survey: &Survey<'a>) -> BTreeSet<Node<'a>> {
    let sites = survey.methods.iter().filter(|site| site.side == Some(Side::Server) && !site.is_outgoing());
    let routers: BTreeSet<Node<'a>> = sites.filter_map(|site| site.node.function()).collect();
    routers.into_iter().flat_map(|router| survey.program.reach(router, 2)).collect()
}

/// The handlers of the requests that modern clients send too, with their helpers.
fn handler_code<'a>(survey: &Survey<'a>, requests: &[&Entrance<'a>]) -> BTreeSet<Node<'a>> {
    let remains =
        |method: &str| !method.starts_with("notifications/") && rule::triggered_by_method(method).next().is_none();
    requests.iter().filter(|it| remains(&it.method)).flat_map(|it| survey.program.reach(it.code, 2)).collect()
}

/// The field, static or variable that an expression names.
fn place_of<'a>(survey: &Survey<'a>, node: Node<'a>) -> Option<Node<'a>> {
    match node.kind() {
        Kind::Field => survey.program.field_definition(node),
        Kind::Path => survey.program.resolve(node)?.local().filter(|it| matches!(it.kind(), Kind::Bind | Kind::Const)),
        _ => None,
    }
}

/// The place, if this mention of it stores a value: `x = …`, `*x.lock() = …`, `x.store(…)`, or the same through a guard.
fn place_written<'a>(survey: &Survey<'a>, node: Node<'a>) -> Option<Node<'a>> {
    if !matches!(node.kind(), Kind::Field | Kind::Path)
        || node.name() == "self"
        || node.parent().is_some_and(|it| it.is(Kind::Field))
    {
        return None;
    }
    let is_assigned = |place: Node<'a>| {
        let end = place.chain_end();
        let target = end.with_wrappers();
        (end.is(Kind::MethodCall) && end.chain().any(|it| it.is(Kind::MethodCall) && WRITES.contains(&it.name())))
            || target.parent().is_some_and(|it| it.is(Kind::Assign) && it.first() == Some(target))
    };
    let guard = || {
        node.chain_end().parent().filter(|it| it.is(Kind::Let) && says(*it, &["lock", "write", "borrowmut"]))?.first()
    };
    let through_guard =
        || guard().is_some_and(|guard| survey.program.uses_of(guard).any(|it| is_assigned(it) && it.chain_end() == it));
    let place = (is_assigned(node) || through_guard()).then(|| place_of(survey, node))??;
    // A variable outlives the message only if the loop that reads messages is inside its scope.
    let outlives = node.ancestors().any(|it| matches!(it.kind(), Kind::Loop | Kind::For) && !it.contains(place));
    let is_own_variable = place.is(Kind::Bind) && !outlives && !name_has(place.name(), &["initialized", "handshake"]);
    let is_bookkeeping = name_has(place.name(), &["lastactiv", "lastseen", "count", "timestamp", "metric"]);
    (!is_own_variable && !is_bookkeeping).then_some(place)
}

fn is_only_logged(read: Node<'_>) -> bool {
    read.ancestors()
        .any(|it| it.is(Kind::Macro) && matches!(it.name(), "trace" | "debug" | "info" | "warn" | "error" | "eprintln"))
}

/// A getter decides nothing; its callers do.
fn through_getter<'a>(survey: &Survey<'a>, read: Node<'a>, handshake: &[Node<'a>]) -> Vec<Node<'a>> {
    let is_getter = |function: &Node<'a>| {
        function.parameters().next().is_none()
            && function.child(Kind::Block).is_some_and(|body| body.children().count() == 1)
    };
    match read.function().filter(is_getter).map(|getter| survey.program.callers(getter)) {
        Some(calls) if !calls.is_empty() => calls
            .into_iter()
            .filter(|it| !is_only_logged(*it) && !handshake.iter().any(|code| code.contains(*it)))
            .collect(),
        _ => vec![read],
    }
}

/// In a server with a modern path, code that modern requests go around.
fn is_legacy_only<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let by_hand = survey.server.as_ref().is_some_and(|server| server.by_hand);
    let is_judged_below = || node.with_wrappers().as_argument().is_some_and(|(call, _)| survey.tests_era(call, 3));
    survey.is_era_aware(node, if by_hand { 2 } else { 1 }) || is_judged_below()
}

/// A call such as `peer_info()`.
pub fn sdk_call<'r, 'a>(
    survey: &Survey<'a>,
    site: &SdkSite<'a>,
    report: &'r mut Report<'_, 'a>,
) -> Option<&'r mut Finding> {
    let function = site.node.function()?;
    let in_handshake = site.sdk.hooks.get(function.name()).is_some_and(|it| HANDSHAKE.contains(&it.as_str()))
        || says(function, &["setpeerinfo"]);
    let has_modern_source = function.subtree().any(|it| {
        it.is(Kind::MethodCall) && it != site.node && matches!(it.name(), "client_capabilities" | "client_info")
    });
    let only_http = survey.server.as_ref().is_some_and(|server| server.transports == [Transport::StreamableHttp]);
    let is_per_request = only_http && survey.sdk_use(site.sdk).supplies(Supply::RequestPeerInfo) == Some(true);
    let side = site.side.or_else(|| survey.side_at(site.node));
    let is_modern = survey.server.as_ref().is_some_and(|server| server.speaks_modern());
    let is_guarded = is_modern
        && (has_modern_source || survey.is_era_aware(site.node, 1) || super::mrtr::is_beside_mrtr(survey, site.node));
    let message = format!("`{}` reads what the handshake left, and a modern client sends none", site.name);
    (side == Some(Side::Server) && !in_handshake && !is_guarded && !is_per_request && !is_only_logged(site.node))
        .then(|| report.add("connection-state", site.node, side, message))
}
