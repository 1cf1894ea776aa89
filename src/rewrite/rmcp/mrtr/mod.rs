//! Server-initiated requests to multi round-trip requests, keeping the legacy path.
//!
//! Handlers keep their bodies. Their questions go through a generated module, whose `serve` wraps the hook.

mod allowed;
mod before;
mod module;
mod ownership;
mod questions;
mod repeatable;
mod routes;
mod shared_helper;
mod wording;
mod wrap;

use std::collections::BTreeSet;

use super::Rmcp;
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::rewrite::patch::Patch;
use crate::rewrite::{Decline, node_at};
use crate::rust::{Kind, Node};
use crate::survey::Survey;
use repeatable::Analysis;
use routes::Route;

pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    let (program, krate) = (survey.program, survey.krate);
    let is_open = |finding: &Finding| finding.rule.name == "server-initiated-request" && !finding.fallback;
    let Some(rmcp) = Rmcp::of(program, krate).filter(|_| findings.iter().any(is_open)) else { return };
    let mut analysis = Analysis::new(&rmcp);
    let routes = judged_routes(&rmcp, &mut analysis);
    let (remedy, guards) = if rmcp.version.major < 3 {
        (super::upgrade::first_step(findings), BTreeSet::new())
    } else {
        let guards = guards(&rmcp, &routes, &analysis);
        (migrate(&rmcp, &routes, &guards).unwrap_or_else(Remedy::from), guards)
    };
    for finding in findings.iter_mut().filter(|it| is_open(it) || it.rule.name == "connection-state") {
        let Some(call) = node_at(program, krate, &finding.location) else { continue };
        let ways: Vec<&Route<'_>> = routes.iter().filter(|route| route.question() == call).collect();
        if guards.contains(&call) || ways.iter().any(|route| route.blocked.is_none()) {
            finding.remedy = Some(remedy.clone());
        } else if let Some(decline) = ways.iter().find_map(|route| route.blocked.clone()) {
            finding.remedy = Some(decline.into());
        } else if is_open(finding) {
            let reason = "only `Peer`'s `elicit`, `create_elicitation`, `list_roots` and `create_message` can be \
                          rewritten, where the peer's type is declared";
            finding.remedy = Some(Decline::at(call, reason).into());
        }
    }
}

fn judged_routes<'a>(rmcp: &Rmcp<'a>, analysis: &mut Analysis<'a>) -> Vec<Route<'a>> {
    let calls = questions::QUESTIONS.iter().flat_map(|it| rmcp.calls_of(it.original));
    let asked: BTreeSet<Node<'a>> =
        calls.filter(|it| !module::is_generated(it.file) && questions::is_question(rmcp, *it)).collect();
    let mut routes: Vec<Route<'a>> = asked.into_iter().flat_map(|question| routes::to(rmcp, question)).collect();
    let obstacle = obstacle(rmcp);
    for route in &mut routes {
        let spawned =
            || route.calls.iter().rev().find_map(|call| before::code_before(*call).err().filter(|_| call.is_call()));
        route.blocked =
            spawned().or(route.blocked.take()).or_else(|| judge(rmcp, analysis, route).err()).or(obstacle.clone());
    }
    // A handler is migrated whole: one that asked in the new way and then failed in the old would get further than before.
    while let Some((position, decline)) = routes.iter().enumerate().find_map(|(position, route)| {
        let spoils = |other: &&Route<'a>| {
            route.blocked.is_none()
                && other.blocked.is_some()
                && (route.shares_a_run_with(other) || !shared_helper::can_part(rmcp, route, other))
        };
        Some((position, routes.iter().find(spoils)?.blocked.clone()))
    }) {
        routes[position].blocked = decline;
    }
    routes
}

/// What stands in the way of every handler of the crate.
fn obstacle(rmcp: &Rmcp<'_>) -> Option<Decline> {
    let is_ours = |node: &Node<'_>| module::is_generated(node.file);
    let state = ["request_state", "RequestState"].into_iter().find_map(|name| {
        let is_use = |node: &Node<'_>| matches!(node.kind(), Kind::Field | Kind::Type) && node.short_name() == name;
        rmcp.nodes_near(name).filter(is_use).find(|node| !is_ours(node))
    });
    let extensions = rmcp.nodes_near("for Peer<").filter(|it| it.is(Kind::Fn) && !is_ours(it));
    let is_on_peer =
        |it: &Node<'_>| it.parent().and_then(|it| it.child(Kind::Type)).is_some_and(|it| it.name() == "Peer");
    let namesake = extensions.filter(is_on_peer).find(|function| questions::all().any(|it| it.name == function.name()));
    state
        .map(|node| Decline::at(node, "the server handles `requestState` itself, and the generated module needs it"))
        .or(namesake.map(|node| Decline::at(node, "the generated module needs this method's name")))
}

fn judge<'a>(rmcp: &Rmcp<'a>, analysis: &mut Analysis<'a>, route: &Route<'a>) -> Result<(), Decline> {
    route.entry.map_or(Ok(()), |entry| wrap::check(rmcp, entry))?;
    for &call in &route.calls {
        if !questions::is_of_this_request(rmcp, call) {
            return Err(Decline::at(
                call,
                "the question goes to a stored peer, which may not be this request's client",
            ));
        }
        if let Some(effect) = before::code_before(call)?.into_iter().find_map(|code| analysis.first_effect(code)) {
            let reason = format!(
                "{} runs before the question and would run again on each retry; move it after the last question, \
                 or mark it `// mcp-lint: repeatable` if that is harmless",
                effect.describe()
            );
            return Err(Decline::at(effect.at, reason));
        }
    }
    match wording::changing_input(rmcp.program, &route.calls) {
        Some(input) => {
            Err(Decline::at(input, "this words the question differently on each retry, so no answer would fit"))
        }
        None => Ok(()),
    }
}

/// The looks at the client's capabilities that migrated handlers take.
fn guards<'a>(rmcp: &Rmcp<'a>, routes: &[Route<'a>], analysis: &Analysis<'a>) -> BTreeSet<Node<'a>> {
    let calls = routes.iter().filter(|route| route.blocked.is_none()).flat_map(|route| &route.calls);
    let code: Vec<Node<'a>> = calls.flat_map(|call| before::code_before(*call).unwrap_or_default()).collect();
    let harmless = analysis.harmless_functions();
    let helpers = code.iter().flat_map(|code| rmcp.program.reach(*code, 3)).filter(|it| harmless.contains(it));
    let nodes = code.iter().copied().chain(helpers).flat_map(Node::subtree);
    let is_here =
        |node: &Node<'a>| rmcp.program.crate_of(node.file).id == rmcp.krate.id && !module::is_generated(node.file);
    nodes.filter(|node| questions::is_guard(rmcp, *node)).filter(is_here).collect()
}

fn migrate<'a>(rmcp: &Rmcp<'a>, routes: &[Route<'a>], guards: &BTreeSet<Node<'a>>) -> Result<Remedy, Decline> {
    let open: Vec<&Route<'a>> = routes.iter().filter(|route| route.blocked.is_none()).collect();
    let calls: Vec<Node<'a>> = Vec::from_iter(guards | &open.iter().map(|route| route.question()).collect());
    let mut entries = Vec::new();
    for entry in open.iter().filter_map(|route| route.entry) {
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    let methods = calls.iter().filter_map(|call| questions::counterpart(*call)).flat_map(|it| it.parts).copied();
    let parts = methods.chain(entries.iter().map(|entry| entry.hook.name)).collect();
    let hooks: Vec<Node<'a>> = entries.iter().map(|entry| entry.item).collect();
    let mut patch = Patch::default();
    let module = module::provide(rmcp, &mut patch, (&calls, &hooks), parts)?;
    for entry in entries {
        wrap::wrap(rmcp, &mut patch, entry, &module);
    }
    let copied = shared_helper::copy(rmcp, &mut patch, routes, &calls);
    for call in calls.into_iter().filter(|call| call.function().is_none_or(|it| !copied.contains(&it))) {
        patch.rename(call, questions::counterpart(call).map_or(call.name(), |it| it.name));
    }
    Ok(patch.finish("Ask through multi round-trip requests, keeping the legacy path", Safety::Unsafe))
}
