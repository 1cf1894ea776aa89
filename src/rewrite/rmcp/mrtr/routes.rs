//! The ways in which a request reaches a question.

use crate::rewrite::Decline;
use crate::rewrite::rmcp::hooks::{self, MULTI_ROUND, MultiRound};
use crate::rewrite::rmcp::{Rmcp, has_word};
use crate::rust::{Kind, Node};

/// For one question. Routes multiply with each level of helpers.
const MAX_ROUTES: usize = 500;

/// Where a request enters.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry<'a> {
    pub hook: &'static MultiRound,
    /// The hook's function, or the `impl` in which a macro writes it.
    pub item: Node<'a>,
}

pub struct Route<'a> {
    /// One call in each function on the way, ending with the question.
    pub calls: Vec<Node<'a>>,
    pub entry: Option<Entry<'a>>,
    pub blocked: Option<Decline>,
}

impl<'a> Route<'a> {
    pub fn question(&self) -> Node<'a> {
        self.calls[self.calls.len() - 1]
    }

    /// Whether one request may reach both questions.
    pub fn shares_a_run_with(&self, other: &Self) -> bool {
        let fork = self.calls.iter().zip(&other.calls).find(|(ours, theirs)| ours != theirs);
        self.entry.is_some()
            && self.entry == other.entry
            && fork.is_some_and(|(a, b)| super::before::may_both_run(*a, *b))
    }
}

pub fn to<'a>(rmcp: &Rmcp<'a>, question: Node<'a>) -> Vec<Route<'a>> {
    let mut routes = Vec::new();
    let mut pending = vec![vec![question]];
    while let Some(calls) = pending.pop() {
        let stop = |calls, at, reason: &str| Route { calls, entry: None, blocked: Some(Decline::at(at, reason)) };
        if routes.len() + pending.len() > MAX_ROUTES {
            return vec![stop(vec![question], question, "the question is reached in too many ways to check")];
        }
        let (first, Some(function)) = (calls[0], calls[0].function()) else { continue };
        if !first.is_call() {
            routes.push(stop(
                calls,
                first,
                "the function that asks is passed on as a value, so when it runs is not known",
            ));
            continue;
        }
        if calls[1..].iter().any(|call| call.function() == Some(function)) {
            if rmcp.program.callee(first).is_some() {
                routes.push(stop(calls, first, "the question is asked in a function that calls itself"));
            }
            continue;
        }
        let (entries, callers) = ways_into(rmcp, function);
        if entries.is_empty() && callers.is_empty() {
            let reason = format!(
                "`{}` is not reached from a tool, prompt or resource of this crate, and only those requests can be \
                 answered with a question",
                function.name()
            );
            routes.push(stop(calls.clone(), function, &reason));
        }
        routes.extend(entries.into_iter().map(|entry| Route {
            calls: calls.clone(),
            entry: Some(entry),
            blocked: None,
        }));
        pending.extend(callers.into_iter().map(|caller| [vec![caller], calls.clone()].concat()));
    }
    routes
}

fn ways_into<'a>(rmcp: &Rmcp<'a>, function: Node<'a>) -> (Vec<Entry<'a>>, Vec<Node<'a>>) {
    let program = rmcp.program;
    let delegations =
        |hook: &'static MultiRound| rmcp.calls_of(hook.name).filter(|call| hook.is_called_by(program, *call));
    if let Some(hook) = MultiRound::of(program, function) {
        return (vec![Entry { hook, item: function }], delegations(hook).collect());
    }
    let (mut entries, mut callers) = (Vec::new(), possible_callers(rmcp, function));
    for hook in &MULTI_ROUND {
        let Some(router) = hook.router.as_ref().filter(|it| function.attribute(it.attribute).is_some()) else {
            continue;
        };
        let type_of = |item: Node<'a>| program.type_of(item.child(Kind::Type)?).map(|ty| ty.def);
        let owner = function.parent().and_then(type_of);
        let implied = rmcp.nodes_near("server_handler").filter(|item| {
            let attribute = item.attribute("tool_router").filter(|_| item.is(Kind::Impl) && router.attribute == "tool");
            attribute.is_some_and(|it| has_word(it.text(), "server_handler"))
        });
        let by_macro = hooks::server_handlers(rmcp)
            .into_iter()
            .filter(|item| router.handler_attribute(*item).is_some() && hooks::method_of(*item, hook.name).is_none());
        let serving = by_macro.chain(implied).filter(|item| owner.is_none() || type_of(*item) == owner);
        entries.extend(serving.map(|item| Entry { hook, item }));
        if !entries.is_empty() {
            callers.extend(delegations(hook));
        }
        let is_ours = |call: &Node<'a>| entries.is_empty() || call.enclosing(Kind::Impl).and_then(type_of) == owner;
        callers.extend(rmcp.calls_of(router.method).filter(|call| hook.is_routed_by(program, *call)).filter(is_ours));
    }
    (entries, callers)
}

/// Every call or path that is not known to mean something else: a caller that was missed would run twice unchecked.
fn possible_callers<'a>(rmcp: &Rmcp<'a>, function: Node<'a>) -> Vec<Node<'a>> {
    let (program, name) = (rmcp.program, function.name());
    let is_of_trait = function.parent().is_some_and(|it| it.is(Kind::Trait) || it.implemented_trait().is_some());
    let may_be = |callee: Node<'a>| {
        callee == function || (is_of_trait && callee.parent().is_some_and(|owner| owner.is(Kind::Trait)))
    };
    let arity = function.parameters().count();
    let is_method = function.children_of(Kind::Param).count() > arity;
    let aliases =
        rmcp.nodes_near(name).filter(|it| it.is(Kind::Import) && it.first().is_some_and(|it| it.short_name() == name));
    let mut names: Vec<&str> = aliases.map(Node::name).chain([name]).collect();
    names.sort_unstable();
    names.dedup();
    let named = names.iter().flat_map(|name| rmcp.nodes_near(name).filter(move |node| node.short_name() == *name));
    let caller = |node: Node<'a>| match node.kind() {
        Kind::MethodCall if is_method && node.arguments().count() == arity => {
            let is_open = || is_of_trait || node.receiver().and_then(|it| program.type_of(it)).is_none();
            program.callee(node).map_or_else(is_open, may_be).then_some(node)
        }
        Kind::Path if node.function().is_some() && node.enclosing(Kind::Use).is_none() => {
            let call = node.parent().filter(|parent| parent.is_call() && parent.first() == Some(node));
            program.resolve_to(node, Kind::Fn).is_some_and(may_be).then(|| call.unwrap_or(node))
        }
        _ => None,
    };
    named.filter_map(caller).collect()
}
