//! What a hand-written client must put in its requests, and make of the answers.

use std::collections::HashSet;

use super::Report;
use super::http_streams::is_http_request;
use super::report::about;
use crate::protocol::{Era, Side, Transport, code, header, meta, method};
use crate::rust::{Kind, Node};
use crate::survey::{Action, MethodSite, Speaker, Survey, Usage, name_has, refuses, says};

const CLIENT: Option<Side> = Some(Side::Client);

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let Some(client) = survey.client.as_ref().filter(|client| client.by_hand) else {
        return;
    };
    if client.era.is_none() {
        // How it opens is out of sight, but a message that is written out whole can be judged.
        return whole_requests(
            survey,
            |site| site.node.enclosing(Kind::Object).is_some_and(|it| it.entry("jsonrpc").is_some()),
            report,
        );
    }
    request_meta(survey, client, report);
    post_headers(survey, client, report);
    if client.speaks_modern() {
        input_required(survey, report);
        narrow_fallback(survey, report);
    }
}

fn requests<'s, 'a>(survey: &'s Survey<'a>) -> impl Iterator<Item = &'s MethodSite<'a>> {
    let is_request = |site: &&MethodSite<'a>| {
        site.action == Action::Sends && site.side == CLIENT && !site.method.starts_with("notifications/")
    };
    survey.methods.iter().filter(is_request).filter(|site| survey.is_live(site.node))
}

/// The function that wraps a request for the wire: the nearest to a send that writes `jsonrpc`.
fn request_builder<'a>(survey: &Survey<'a>, site: &MethodSite<'a>) -> Option<Node<'a>> {
    let function = site.node.function()?;
    let start = site.node.with_wrappers().as_argument().map_or(function, |(call, _)| call);
    let is_envelope = |it: Node<'a>| {
        it.is(Kind::Entry)
            && it.name() == "jsonrpc"
            && it.parent().is_some_and(|it| {
                it.entry("id").is_some() && it.entry("result").is_none() && it.entry("error").is_none()
            })
    };
    survey
        .program
        .reach(start, 3)
        .into_iter()
        .find(|code| code.subtree().any(is_envelope))
        .and_then(Node::function)
        .or(Some(function))
}

fn request_meta<'a>(survey: &Survey<'a>, client: &Speaker, report: &mut Report<'_, 'a>) {
    let keys = [meta::PROTOCOL_VERSION, meta::CLIENT_CAPABILITIES];
    let missing: Vec<&str> = keys
        .into_iter()
        .filter(|key| !survey.writes_key(key))
        .filter_map(|key| key.strip_prefix(meta::PREFIX))
        .collect();
    // The keys may be spelled in a crate that is out of sight.
    let has_typed_meta = || {
        survey.nodes(Kind::Path).chain(survey.nodes(Kind::Type)).any(|it| {
            name_has(it.name(), &["requestmeta"]) && survey.program.resolve(it).is_some_and(|def| def.local().is_none())
        })
    };
    if client.speaks_modern() && has_typed_meta() {
        return;
    }
    if !missing.is_empty() {
        let mut files = HashSet::new();
        let mut sites: Vec<_> = requests(survey).filter(|site| site.method != method::INITIALIZE).collect();
        sites.sort_by_key(|site| !site.method.starts_with("tools/"));
        if sites.is_empty() {
            sites.extend(requests(survey).take(1));
        }
        let own = |builder: &Node<'a>| survey.program.crate_of(builder.file).id == survey.krate.id;
        for builder in sites
            .into_iter()
            .filter_map(|site| request_builder(survey, site))
            .filter(own)
            .filter(|it| files.insert(it.file.id))
        {
            let message =
                format!("the requests of `{}` have no `{}` in `_meta`", builder.item_name(), missing.join("` or `"));
            report.add("missing-request-meta", builder, CLIENT, message);
        }
    } else {
        whole_requests(survey, |site| client.era == Some(Era::Modern) || site.method == method::DISCOVER, report);
    }
}

fn whole_requests<'a>(survey: &Survey<'a>, needs_meta: impl Fn(&MethodSite<'a>) -> bool, report: &mut Report<'_, 'a>) {
    if adds_meta_afterwards(survey) {
        return;
    }
    for site in requests(survey)
        .filter(|site| site.method != method::INITIALIZE && needs_meta(site) && lacks_meta(survey, site))
    {
        let message = format!("this `{}` request has no `_meta`", site.method);
        about(report.add("missing-request-meta", site.node, CLIENT, message), &site.method, None);
    }
}

/// Whether any code could put `_meta` into parameters that were built elsewhere.
fn adds_meta_afterwards(survey: &Survey<'_>) -> bool {
    let is_in_literal = |node: Node<'_>| node.parent().is_some_and(|it| it.is(Kind::Entry));
    survey.words_equal_to("_meta").any(|word| {
        !is_in_literal(word.node) && !matches!(Usage::of(word.node), Usage::Lookup { read } if read.name() == "get")
    }) || survey.nodes(Kind::FieldDef).any(|field| field.name() == "_meta")
}

/// The request's parameters are written out in full, and `_meta` is not among them.
fn lacks_meta<'a>(survey: &Survey<'a>, site: &MethodSite<'a>) -> bool {
    let parameters = match (site.node.enclosing(Kind::Object), site.node.with_wrappers().as_argument()) {
        (Some(envelope), _) => envelope.entry("params").and_then(Node::last).or(Some(envelope)),
        (None, Some((call, position))) if !survey.spells(call, 3, "_meta") => call.arguments().nth(position + 1),
        _ => None,
    };
    parameters.map(|it| survey.program.origin(it)).is_some_and(|it| it.is(Kind::Object) && it.entry("_meta").is_none())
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
            let node = if call.is(Kind::Call) { call.first().unwrap_or(call) } else { call };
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

fn input_required<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let is_read = |node: Node<'a>| !matches!(Usage::of(node), Usage::Key { .. });
    let looks = [meta::RESULT_TYPE, meta::INPUT_REQUESTS, meta::REQUEST_STATE]
        .into_iter()
        .any(|key| survey.spellings(key).into_iter().any(is_read));
    let looks = looks || survey.nodes(Kind::Path).any(|it| name_has(it.name(), &["inputrequired"]));
    let gives_up = |node: &Node<'a>| Usage::of(*node).branch().is_some_and(|branch| refuses(survey.program, branch));
    let cannot_retry = || survey.spellings(meta::INPUT_RESPONSES).is_empty() && !survey.writes_key(meta::REQUEST_STATE);
    for node in
        survey.words_equal_to(meta::INPUT_REQUIRED).map(|word| word.node).filter(gives_up).filter(|_| cannot_retry())
    {
        report.add(
            "input-required-unhandled",
            node,
            CLIENT,
            format!("`{}` is turned into an error", meta::INPUT_REQUIRED),
        );
    }
    let first = requests(survey).find(|site| method::MULTI_ROUND.contains(&site.method.as_str()));
    if let Some(site) = first.filter(|_| !looks) {
        let message = format!("the result of `{}` is used without a look at `{}`", site.method, meta::RESULT_TYPE);
        about(report.add("input-required-unhandled", site.node, CLIENT, message), &site.method, None);
    }
}

fn narrow_fallback<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let program = survey.program;
    let sends = |code: Node<'a>, method| {
        let code = program.reach(code, 2);
        survey.sites_of(method, Action::Sends).any(|site| code.iter().any(|it| it.contains(site.node)))
    };
    let codes = [code::METHOD_NOT_FOUND, code::INVALID_REQUEST, code::INVALID_PARAMS];
    let constants = survey
        .nodes(Kind::Path)
        .filter(|path| name_has(path.short_name(), &["methodnotfound", "invalidrequest", "invalidparams"]));
    for node in survey.nodes(Kind::Int).chain(constants) {
        let Some(number) = program.number_of(node).filter(|number| codes.contains(number)) else { continue };
        let Some(function) = node.function().filter(|it| sends(*it, method::DISCOVER)) else { continue };
        let usage = Usage::of(node);
        let Some(choice) = node.ancestors().find(|it| matches!(it.kind(), Kind::Arm | Kind::If)) else { continue };
        let condition =
            choice.children().take_while(|it| Some(*it) != choice.child(Kind::Block) && Some(*it) != choice.last());
        let has_alternatives = condition.flat_map(Node::subtree).any(|it| it.is(Kind::Or) || it.name() == "||");
        let others_leave = || {
            let Usage::Compared { test, equal: Some(false), .. } = usage else { return false };
            crate::survey::branch_when(test, true)
                .is_some_and(|it| it.subtree().any(|it| it.is(Kind::Return) || it.name() == "bail"))
        };
        let fallbacks = function.subtree().filter(|it| {
            it.is_call()
                && !it.subtree().skip(1).any(|inner| inner.is_call() && sends(inner, method::INITIALIZE))
                && sends(*it, method::INITIALIZE)
        });
        let is_only_way = match usage.branch() {
            Some(branch) => {
                sends(branch, method::INITIALIZE)
                    && fallbacks.into_iter().all(|it| branch.contains(it) || it.contains(branch))
            }
            None => others_leave() && fallbacks.into_iter().any(|it| it > node),
        };
        if is_only_way && !has_alternatives {
            report.add(
                "narrow-legacy-fallback",
                node,
                CLIENT,
                format!("the client falls back to the handshake only on {number}"),
            );
        }
    }
}
