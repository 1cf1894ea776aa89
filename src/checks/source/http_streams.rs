//! Hand-written HTTP that 2026-07-28 drops: the GET stream, DELETE, and the HTTP+SSE transport.

use super::Report;
use crate::protocol::{Side, header};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, name_has, says};

const RULE: &str = "http-get-stream";

/// Code that serves one HTTP verb.
struct Route<'a> {
    verb: &'a str,
    /// What is reported.
    node: Node<'a>,
    handler: Node<'a>,
    path: Option<Node<'a>>,
}

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let endpoints: Vec<(Node<'a>, Side)> = survey.endpoint_events().collect();
    for &(node, side) in &endpoints {
        let verb = if side == Side::Server { "sends" } else { "waits for" };
        report.add(
            "http-sse-transport",
            node,
            Some(side),
            format!("the {} {verb} the `endpoint` event of HTTP+SSE", side.label()),
        );
    }
    let routes = routes(survey);
    for route in routes.iter().filter(|route| survey.is_mcp(route.node)) {
        let code = survey.program.reach(route.handler, 2);
        let is_get = route.verb.eq_ignore_ascii_case("get");
        if is_get
            && endpoints.iter().any(|(event, _)| code.iter().any(|it| it.contains(*event)))
            && !survey.spells(route.handler, 2, header::SESSION_ID)
        {
            report.add(
                "http-sse-transport",
                route.node,
                Some(Side::Server),
                "the server serves the GET stream of HTTP+SSE",
            );
        } else if is_get && streams(survey, &code) && is_mcp_endpoint(survey, route, &routes) {
            report.add(RULE, route.node, Some(Side::Server), "the server serves the standalone GET stream");
        } else if route.verb.eq_ignore_ascii_case("delete")
            && ends_session(&code)
            && is_mcp_endpoint(survey, route, &routes)
        {
            report.add(RULE, route.node, Some(Side::Server), "the server ends a session on DELETE");
        }
    }
    client_requests(survey, &endpoints, report);
}

fn is_verb(name: &str) -> bool {
    ["get", "delete", "post"].iter().any(|verb| name.eq_ignore_ascii_case(verb))
}

fn routes<'a>(survey: &Survey<'a>) -> Vec<Route<'a>> {
    let in_router = survey.calls().filter(|call| is_verb(call.called_name())).filter_map(|call| {
        let end = call.chain_end();
        let route = end.as_argument().map(|(route, _)| route).filter(|it| matches!(it.called_name(), "route" | "at"));
        // A method router may be built apart from its path.
        let starts_router = |it: Node<'a>| {
            it.is(Kind::Call)
                && is_verb(it.called_name())
                && it.last().is_some_and(|it| it.is(Kind::Path) && survey.program.resolve_to(it, Kind::Fn).is_some())
        };
        if route.is_none() && !call.chain().last().is_some_and(starts_router) {
            return None;
        }
        let handler = call.arguments().next().or_else(|| call.parent().filter(|it| it.name() == "to")?.last())?;
        let handler = survey.program.resolve_to(handler, Kind::Fn).unwrap_or(handler);
        let node = call.head();
        let path = route.and_then(|route| {
            route.arguments().next().filter(|it| *it != end).or_else(|| route.chain().last()?.arguments().next())
        });
        Some(Route { verb: call.called_name(), node, handler, path })
    });
    let by_attribute = survey.nodes(Kind::Attr).filter(|it| is_verb(it.short_name())).filter_map(|attribute| {
        Some(Route {
            verb: attribute.short_name(),
            node: attribute,
            handler: attribute.parent()?,
            path: attribute.child(Kind::Str),
        })
    });
    let is_constant = |it: &Node<'a>| {
        matches!(it.short_name(), "GET" | "DELETE" | "POST")
            || (it.name().contains("Method::") && is_verb(it.short_name()))
    };
    let by_branch = survey.nodes(Kind::Path).chain(survey.nodes(Kind::Str)).filter(is_constant).filter_map(|verb| {
        let pair = verb.parent().filter(|it| it.is(Kind::Tuple) && it.has(Flag::Pattern));
        let path = pair.and_then(|pair| pair.children().find(|it| *it != verb));
        Some(Route { verb: verb.short_name(), node: verb, handler: Usage::of(verb).branch()?, path })
    });
    in_router.chain(by_attribute).chain(by_branch).collect()
}

fn streams<'a>(survey: &Survey<'a>, code: &[Node<'a>]) -> bool {
    let is_written =
        |node: Node<'a>| !matches!(Usage::of(node), Usage::Argument { call, .. } if call.name() == "contains");
    code.iter().any(|scope| {
        scope.subtree().any(|it| it.is(Kind::Path) && it.name().split("::").any(|part| part == "Sse" || part == "sse"))
            || survey.words_in(*scope).any(|word| word.text.contains(header::EVENT_STREAM) && is_written(word.node))
    })
}

fn ends_session(code: &[Node<'_>]) -> bool {
    code.iter().any(|it| says(*it, &["session"]))
        && !code
            .iter()
            .take(2)
            .any(|it| says(*it, &["methodnotallowed"]) && !says(*it, &["remove", "terminate", "close"]))
}

/// It reads MCP's session header, or shares its path with the POST that takes MCP's messages.
fn is_mcp_endpoint<'a>(survey: &Survey<'a>, route: &Route<'a>, routes: &[Route<'a>]) -> bool {
    let takes_messages = |post: &Route<'a>| {
        let code = survey.program.reach(post.handler, 4);
        survey.dispatchers.iter().any(|it| code.contains(&it.function))
            || survey.spells(post.handler, 2, header::SESSION_ID)
            || (code.iter().take(2).any(|it| says(*it, &["jsonrpc"])) && survey.is_near_mcp(post.node))
    };
    let beside = |other: &&Route<'a>| match (route.path, other.path) {
        (Some(own), Some(others)) => own.file.id == others.file.id && own.core().text() == others.core().text(),
        (None, None) => route.node.function() == other.node.function(),
        _ => false,
    };
    let path_of = |route: &Route<'a>| route.path.and_then(|it| survey.program.text_of(it)).unwrap_or_default();
    let is_named = routes.iter().any(|other| other.handler == route.handler && path_of(other).ends_with("/mcp"));
    !path_of(route).contains(['{', ':'])
        && (is_named
            || survey.spells(route.handler, 2, header::SESSION_ID)
            || routes.iter().filter(|it| it.verb.eq_ignore_ascii_case("post")).filter(beside).any(takes_messages))
}

fn client_requests<'a>(survey: &Survey<'a>, endpoints: &[(Node<'a>, Side)], report: &mut Report<'_, 'a>) {
    for call in
        survey.calls().filter(|call| matches!(call.called_name(), "get" | "delete") && is_http_request(survey, *call))
    {
        let Some(function) = call.function().filter(|_| survey.is_mcp(call)) else { continue };
        let node = call.head();
        let owner = function.parent().filter(|it| it.is(Kind::Impl)).unwrap_or(function);
        let has_session = |scope, depth| survey.spells(scope, depth, header::SESSION_ID);
        let posts_too = function.subtree().any(|it| it.called_name() == "post");
        let stream = if posts_too { call.chain_end() } else { function };
        let accepts_stream = survey.program.reach(stream, 1).into_iter().any(|it| {
            survey.words_in(it).any(|word| word.text.contains(header::EVENT_STREAM) && !word.text.contains("json"))
        });
        let awaits_endpoint =
            endpoints.iter().any(|(event, side)| *side == Side::Client && event.file.id == call.file.id);
        let is_old_transport = || {
            let name = owner.item_name();
            name_has(&name, &["ssetransport", "sseclient"])
                && !name_has(&name, &["streamable"])
                && !has_session(owner, 0)
                && survey.client.is_some()
        };
        if call.called_name() == "delete" {
            if has_session(function, 1) {
                report.add(RULE, node, Some(Side::Client), "the client ends its session with DELETE");
            }
        } else if accepts_stream && (awaits_endpoint || is_old_transport()) && !has_session(function, 1) {
            report.add("http-sse-transport", node, Some(Side::Client), "the client opens the GET stream of HTTP+SSE");
        } else if accepts_stream
            && (has_session(function, 1)
                || has_session(owner, 0)
                || survey.spells(function, 1, header::PROTOCOL_VERSION))
        {
            report.add(RULE, node, Some(Side::Client), "the client opens the standalone GET stream");
        }
    }
}

/// A `get`, `post` or `delete` on an HTTP client, not on a map or a router.
pub fn is_http_request<'a>(survey: &Survey<'a>, call: Node<'a>) -> bool {
    let builds = |it: Node<'a>| {
        matches!(
            it.called_name(),
            "send" | "header" | "headers" | "json" | "body" | "form" | "call" | "send_json" | "bearer_auth"
        )
    };
    let on_client = || match call.receiver() {
        Some(receiver) => {
            name_has(receiver.core().short_name(), &["http", "agent"])
                || receiver.core().short_name().ends_with("client")
                || survey
                    .program
                    .type_of(receiver)
                    .is_some_and(|ty| ty.def.segments().next().is_some_and(|it| matches!(it, "reqwest" | "ureq")))
        }
        None => call.first().is_some_and(|it| it.name().starts_with("ureq::") || it.name().contains("Request::")),
    };
    let continues = call.parent().is_some_and(|next| next.receiver() == Some(call) && builds(next));
    call.arguments().count() == 1 && (continues || on_client())
}
