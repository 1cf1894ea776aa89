//! What a hand-written modern client makes of an answer: `input-required-unhandled` and `narrow-legacy-fallback`.

use super::Report;
use super::client_requests::requests;
use super::report::{CLIENT, about};
use crate::protocol::{code, meta, method};
use crate::rust::{Kind, Node};
use crate::survey::{Action, Survey, Usage, name_has, refuses};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    if survey.client.as_ref().is_some_and(|client| client.by_hand && client.speaks_modern()) {
        input_required(survey, report);
        narrow_fallback(survey, report);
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
