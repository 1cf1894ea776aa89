//! `unchecked-version-echo`: the revision in an `initialize` result is the client's, unexamined.

use super::Report;
use crate::protocol::{Side, method};
use crate::rust::{Kind, Node};
use crate::survey::{Survey, Usage, name_has, says};

/// How many variables and parameters the value is followed through.
const MAX_HOPS: usize = 6;
/// Methods that pass a value on without judging it.
const PASSIVE: [&str; 16] = [
    "get",
    "pointer",
    "and_then",
    "map",
    "as_str",
    "as_ref",
    "as_deref",
    "unwrap_or",
    "unwrap_or_else",
    "unwrap_or_default",
    "clone",
    "cloned",
    "to_string",
    "to_owned",
    "into",
    "ok",
];

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let openings = survey.entrances.iter().filter(|it| it.method == method::INITIALIZE);
    let mut code: Vec<Node<'a>> = openings.flat_map(|it| survey.program.reach(it.code, 2)).collect();
    code.sort();
    code.dedup();
    for value in code.into_iter().flat_map(Node::subtree).filter_map(answered_version) {
        if is_clients(survey, value, MAX_HOPS) {
            let message = "the server agrees to whatever revision the client names";
            report.add("unchecked-version-echo", value, Some(Side::Server), message).subject =
                Some(method::INITIALIZE.to_owned());
        }
    }
}

fn is_version(name: &str) -> bool {
    name_has(name, &["protocolversion"])
}

fn answered_version(node: Node<'_>) -> Option<Node<'_>> {
    let is_result = |owner: Node<'_>| owner.entry("serverInfo").or(owner.entry("server_info")).is_some();
    let sets_version = match node.kind() {
        Kind::Entry => is_version(node.name()) && node.parent().is_some_and(is_result),
        Kind::MethodCall => node.name() == "with_protocol_version",
        Kind::Assign => node.first().is_some_and(|place| {
            is_version(place.name())
                && says(place, &["result", "info", "response"])
                && !says(place, &["self", "session", "client"])
        }),
        _ => false,
    };
    node.last().filter(|_| sets_version)
}

fn is_clients<'a>(survey: &Survey<'a>, value: Node<'a>, hops: usize) -> bool {
    let program = survey.program;
    let Some(hops) = hops.checked_sub(1) else { return false };
    let value = value.core();
    let is_passive = |it: Node<'a>| !it.is_call() || PASSIVE.contains(&it.called_name()) || it.core() != it;
    if !value.subtree().all(is_passive)
        || value.subtree().any(|it| matches!(it.kind(), Kind::If | Kind::Match | Kind::Binary))
    {
        return false;
    }
    let is_read = |it: &Node<'a>| match it.kind() {
        Kind::Field => {
            is_version(it.name())
                && !it.chain().any(|it| it.name() == "self")
                && (says(*it, &["req", "param", "init", "client"])
                    || it
                        .first()
                        .and_then(|base| program.type_of(base))
                        .is_some_and(|ty| ty.name().starts_with("InitializeRequest")))
        }
        Kind::Str | Kind::Path => {
            program.text_of(*it).is_some_and(|text| is_version(&text)) && matches!(Usage::of(*it), Usage::Lookup { .. })
        }
        _ => false,
    };
    if let Some(read) = value.subtree().find(is_read) {
        let reads = read
            .function()
            .into_iter()
            .flat_map(Node::subtree)
            .filter(|it| it.is(Kind::Field) && it.text() == read.text());
        return !reads.into_iter().any(|it| !value.contains(it) && is_examined(it));
    }
    let Some(variable) = value.chain().last().and_then(|start| program.resolve_to(start, Kind::Bind)) else {
        return false;
    };
    if program.uses_of(variable).any(|it| !value.contains(it) && is_examined(it)) {
        return false;
    }
    match variable.parent() {
        Some(binding) if binding.is(Kind::Let) => binding.initializer().is_some_and(|it| is_clients(survey, it, hops)),
        Some(parameter) if parameter.is(Kind::Param) => {
            parameter.parent().filter(|it| it.is(Kind::Fn)).is_some_and(|function| {
                let position = function.parameters().position(|it| it == parameter).unwrap_or_default();
                program
                    .callers(function)
                    .into_iter()
                    .filter_map(|call| call.arguments().nth(position))
                    .any(|it| is_clients(survey, it, hops))
            })
        }
        _ => false,
    }
}

/// In a condition, or handed to a function that may judge it.
fn is_examined(read: Node<'_>) -> bool {
    let in_condition = |it: Node<'_>| {
        it.is(Kind::Guard)
            || it
                .parent()
                .is_some_and(|parent| matches!(parent.kind(), Kind::If | Kind::Match) && parent.first() == Some(it))
    };
    // A look at the text's form is no check against a list.
    let is_shape_test = read.parent().is_some_and(|it| matches!(it.called_name(), "starts_with" | "is_empty" | "len"));
    (!is_shape_test && std::iter::once(read).chain(read.ancestors()).any(in_condition))
        || match Usage::of(read) {
            Usage::Argument { call, .. } => name_has(
                call.called_name(),
                &["valid", "check", "support", "contains", "negotiat", "parse", "ensure", "compat"],
            ),
            usage => matches!(usage, Usage::Compared { .. }),
        }
}
