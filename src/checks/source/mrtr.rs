//! Questions from the server: asked the old way, or through MRTR with one of its hazards.

use super::Report;
use crate::diagnostic::Finding;
use crate::protocol::{Era, Side, meta};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, name_has, says};

const SERVER: Option<Side> = Some(Side::Server);
const RETRY_FIELDS: [&str; 2] = ["inputresponses", "requeststate"];

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let Some(server) = survey.server.as_ref().filter(|server| server.speaks_modern()) else { return };
    for question in questions(survey) {
        if server.era == Some(Era::Dual) && !survey.is_era_aware(question, 3) {
            report.add(
                "mrtr-breaks-legacy",
                question,
                SERVER,
                "`input_required` is returned without a look at the client's era",
            );
        }
        let askers = question.function().map(|it| survey.program.callers(it)).unwrap_or_default();
        let askers = askers.into_iter().filter(|_| question.function().is_some_and(|it| !says(it, &RETRY_FIELDS[..1])));
        for (asked, effect) in
            std::iter::once(question).chain(askers).filter_map(|it| Some((it, effect_before(survey, it)?)))
        {
            let message = format!("`{}` runs before the question, and so again on the retry", effect.called_name());
            report
                .add(
                    "mrtr-repeated-effect",
                    effect.first().filter(|_| effect.is(Kind::Call)).unwrap_or(effect),
                    SERVER,
                    message,
                )
                .relate(asked.location(), "the question");
        }
    }
    for read in state_reads(survey).into_iter().filter(|read| is_trusted(survey, *read)) {
        report.add("unprotected-request-state", read, SERVER, "`requestState` is decoded with no integrity check");
    }
}

/// A legal fallback only where modern requests are turned away before it.
pub fn server_initiated<'r, 'a>(
    survey: &Survey<'a>,
    node: Node<'a>,
    message: String,
    report: &'r mut Report<'_, 'a>,
) -> &'r mut Finding {
    let is_era_aware = survey.is_era_aware(node, 1) && !is_run_in_rounds(survey, node);
    if is_era_aware || is_beside_mrtr(survey, node) || only_legacy_reaches(survey, node, 3) {
        report.add("server-initiated-request", node, SERVER, message)
    } else {
        report.add_shared("server-initiated-request", node, SERVER, message)
    }
}

/// Whether the node is on one branch in a file that tells the eras apart and asks through MRTR.
pub fn is_beside_mrtr<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let is_conditional = node.ancestors().any(|it| matches!(it.kind(), Kind::If | Kind::Arm | Kind::Else))
        || node.function().is_some_and(|it| it.subtree().any(|it| it.is(Kind::Return) && it < node));
    is_conditional && node.file.root().is_some_and(|root| says(root, &["inputrequired"]) && survey.tests_era(root, 0))
}

/// Whether the node, or a call that leads to it, is in a closure that MRTR code runs for clients of both eras.
fn is_run_in_rounds<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let callers = node.function().map(|it| survey.program.callers(it)).unwrap_or_default();
    let closures = callers.into_iter().chain([node]).flat_map(Node::ancestors).filter(|it| it.is(Kind::Closure));
    let mut runners = closures.filter_map(|closure| survey.program.callee(closure.as_argument()?.0));
    runners.any(|runner| says(runner, &["inputrequired"]))
}

/// Whether every way into the code is through a method that modern clients never send.
fn only_legacy_reaches<'a>(survey: &Survey<'a>, node: Node<'a>, height: usize) -> bool {
    let is_removed = |method: &str| crate::diagnostic::rule::triggered_by_method(method).next().is_some();
    if let Some(entrance) = survey.entrances.iter().find(|it| it.code.contains(node)) {
        return is_removed(&entrance.method);
    }
    let callers = node.function().filter(|_| height > 0).map(|it| survey.program.callers(it)).unwrap_or_default();
    !callers.is_empty() && callers.into_iter().all(|call| only_legacy_reaches(survey, call, height - 1))
}

/// Where an `input_required` result is built.
fn questions<'a>(survey: &Survey<'a>) -> Vec<Node<'a>> {
    let on_sdk = survey.sdk_names("InputRequiredResult").filter(|it| !it.is(Kind::Type) && !it.has(Flag::Pattern));
    let is_result_type = |node: &Node<'a>| matches!(Usage::of(*node), Usage::Stored { holder } if name_has(holder.name(), &["resulttype"]));
    on_sdk.chain(survey.words_equal_to(meta::INPUT_REQUIRED).map(|word| word.node).filter(is_result_type)).collect()
}

/// An effect that every round runs on its way to the question.
fn effect_before<'a>(survey: &Survey<'a>, question: Node<'a>) -> Option<Node<'a>> {
    let function = question.function()?;
    let mut path: Vec<Node<'a>> =
        std::iter::once(question).chain(question.ancestors()).take_while(|it| *it != function).collect();
    path.reverse();
    let about_retry = |code: Node<'a>| {
        says(code, &RETRY_FIELDS)
            || code.subtree().any(|it| {
                it.is(Kind::Path) && survey.program.origin(it) != it && says(survey.program.origin(it), &RETRY_FIELDS)
            })
    };
    for pair in path.windows(2) {
        let earlier = pair[0].children().take_while(|it| *it != pair[1]);
        if !pair[0].is(Kind::Block) {
            // Inside a branch on the retry's fields, only the first round runs.
            if matches!(pair[0].kind(), Kind::If | Kind::Match | Kind::Let) && earlier.take(2).any(about_retry) {
                return None;
            }
            continue;
        }
        for statement in earlier {
            if about_retry(statement)
                && statement.subtree().any(|it| matches!(it.kind(), Kind::Return | Kind::If | Kind::Match))
                && statement.subtree().any(|it| it.is(Kind::Return))
            {
                return None;
            }
            if let Some(effect) = unconditional(statement).find(|it| is_effect(survey, *it, 2)) {
                return Some(effect);
            }
        }
    }
    None
}

fn unconditional(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_branch = |it: Node<'_>| {
        matches!(it.kind(), Kind::Arm | Kind::Closure | Kind::Else)
            || it.parent().is_some_and(|parent| parent.is(Kind::If) && parent.first() != Some(it))
    };
    statement
        .subtree()
        .filter(move |it| it.is_call() && !it.ancestors().take_while(|above| statement.contains(*above)).any(is_branch))
}

fn is_effect<'a>(survey: &Survey<'a>, call: Node<'a>, depth: usize) -> bool {
    if let Some(callee) = survey.program.callee(call) {
        let body = callee.child(Kind::Block).into_iter().flat_map(Node::children);
        return depth > 0 && body.flat_map(unconditional).any(|it| is_effect(survey, it, depth - 1));
    }
    let path = if call.is(Kind::Call) { call.first().map_or("", Node::name) } else { "" };
    let on_shared_state = || {
        call.chain().any(|it| matches!(it.name(), "lock" | "write" | "borrow_mut"))
            || survey.program.origin(call.first().unwrap_or(call)).chain().any(|it| it.name() == "lock")
    };
    match call.called_name() {
        "write" | "remove_file" | "remove_dir_all" | "rename" | "copy" | "create" => {
            path.contains("fs::") || path.contains("File::")
        }
        "spawn" | "write_all" | "execute" | "commit" | "fetch_add" | "fetch_sub" | "publish" => true,
        "send" | "try_send" => !call.chain().any(|it| it.called_name() == "get"),
        "append" if call.last().is_some_and(|it| it.name() == "true") => true,
        "push" | "push_back" | "pop" | "remove" => on_shared_state(),
        _ => false,
    }
}

fn state_reads<'a>(survey: &Survey<'a>) -> Vec<Node<'a>> {
    let fields =
        survey.nodes(Kind::Field).filter(|it| it.name() == "request_state" && crate::survey::set_field(*it).is_none());
    let keys = survey
        .words_equal_to(meta::REQUEST_STATE)
        .map(|word| word.node)
        .filter(|it| matches!(Usage::of(*it), Usage::Lookup { .. }));
    let extractors = survey
        .sdk_names("RequestState")
        .filter(|it| it.is(Kind::Type) && it.parent().is_some_and(|it| it.is(Kind::Param)));
    fields.chain(keys).chain(extractors).filter(|it| survey.side_at(*it) != Some(Side::Client)).collect()
}

fn is_trusted<'a>(survey: &Survey<'a>, read: Node<'a>) -> bool {
    let Some(function) = read.function() else { return false };
    let holder = read.ancestors().find(|it| {
        matches!(it.kind(), Kind::Let | Kind::LetCond | Kind::Param | Kind::Match) && function.contains(*it)
    });
    let patterns = holder.into_iter().flat_map(|it| {
        if it.is(Kind::Match) {
            it.children_of(Kind::Arm).filter_map(Node::first).collect()
        } else {
            Vec::from_iter(it.first())
        }
    });
    let variables = patterns.flat_map(Node::subtree).filter(|it| it.is(Kind::Bind));
    let uses: Vec<Node<'a>> = variables.flat_map(|it| survey.program.uses_of(it)).chain([read]).collect();
    let decodes = |it: Node<'a>| {
        matches!(
            it.called_name(),
            "from_str" | "from_slice" | "decode" | "parse" | "split" | "split_once" | "strip_prefix"
        ) || (it.is(Kind::Path) && it.name().ends_with("::from_str"))
    };
    let expressions = uses
        .iter()
        .map(|it| it.chain_end().with_wrappers())
        .map(|it| it.parent().filter(|parent| parent.is_call()).unwrap_or(it).chain_end());
    let is_decoded = expressions.into_iter().any(|it| survey.program.reached_nodes(it, 1).any(decodes));
    let is_checked = survey.program.reach(function, 2).into_iter().any(|it| {
        says(it, &["hmac", "verify", "decrypt", "unseal", "codec", "signature", "jsonwebtoken", "aead"])
            || it.subtree().any(|it| it.is(Kind::MethodCall) && it.name().starts_with("open_"))
    });
    is_decoded && !is_checked
}
