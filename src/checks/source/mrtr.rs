//! Questions from the server: asked the old way, or through MRTR with one of its hazards.

use super::{Report, repeated_effects};
use crate::diagnostic::Finding;
use crate::protocol::{Era, Side, meta};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, name_has, says};

const SERVER: Option<Side> = Some(Side::Server);

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let Some(server) = survey.server.as_ref().filter(|server| server.speaks_modern()) else { return };
    let questions = questions(survey);
    for &question in &questions {
        if server.era == Some(Era::Dual) && !survey.is_era_aware(question, 3) {
            report.add(
                "mrtr-breaks-legacy",
                question,
                SERVER,
                "`input_required` is returned without a look at the client's era",
            );
        }
    }
    repeated_effects::check(survey, &questions, report);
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
