//! `jsonrpc-batch`: a branch for an array of messages that goes on to serve them.

use super::Report;
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, branch_when, name_has, refuses, says};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    if ![&survey.server, &survey.client].into_iter().flatten().any(|speaker| speaker.by_hand) {
        return;
    }
    let patterns = survey.nodes(Kind::Path).filter(|path| path.has(Flag::Pattern) && is_array_variant(*path));
    let by_pattern = patterns.filter_map(|path| {
        let usage = Usage::of(path);
        let subject = match usage {
            Usage::Matched(arm) if arm.is(Kind::Arm) => arm.parent()?.first()?,
            Usage::Matched(condition) => condition.last()?,
            _ => return None,
        };
        is_whole_message(survey, subject).then_some((path, usage.branch()?))
    });
    let by_test = survey.nodes(Kind::MethodCall).filter_map(|call| {
        let is_test = matches!(call.name(), "is_array" | "as_array")
            || (call.name() == "starts_with" && call.last()?.name() == "[");
        let condition = call.parent().filter(|parent| parent.is(Kind::LetCond)).unwrap_or(call);
        (is_test && is_whole_message(survey, call.first()?)).then_some((call, branch_when(condition, true)?))
    });
    let mut reported = std::collections::HashSet::new();
    for (node, branch) in by_pattern.chain(by_test) {
        if survey.is_mcp(node)
            && !refuses(survey.program, branch)
            && serves_each(survey, node, branch)
            && reported.insert(node.function())
        {
            report.add("jsonrpc-batch", node, None, "an array of messages is served as a batch");
        }
    }
}

fn is_array_variant(path: Node<'_>) -> bool {
    path.short_name() == "Array"
        || (path.short_name().starts_with("Batch")
            && name_has(path.name(), &["rpc", "message", "request", "payload", "incoming", "body"]))
}

/// Not a member of a message, such as its arguments.
fn is_whole_message<'a>(survey: &Survey<'a>, subject: Node<'a>) -> bool {
    let is_member = |it: Node<'a>| {
        it.is(Kind::Index)
            || Usage::is_lookup(it)
            || name_has(it.name(), &["param", "arg", "result", "content", "schema"])
    };
    !subject.chain().chain(survey.program.origin(subject).chain()).any(is_member)
}

fn serves_each<'a>(survey: &Survey<'a>, node: Node<'a>, branch: Node<'a>) -> bool {
    let is_dispatcher = |function: &Node<'a>| survey.dispatchers.iter().any(|it| it.function == *function);
    let names_batch = || {
        branch
            .subtree()
            .any(|it| name_has(it.called_name(), &["batch"]) && !name_has(it.called_name(), &["err", "reject"]))
    };
    let is_envelope_code = || node.file.root().is_some_and(|root| says(root, &["jsonrpc"]));
    let in_tool = || survey.entrances.iter().any(|it| it.code.contains(node));
    (survey.program.reach(branch, 4).iter().any(is_dispatcher)
        || (names_batch()
            && is_envelope_code()
            && node.function().is_some_and(|it| says(it, &["jsonrpc", "dispatch"]))))
        && !in_tool()
}
