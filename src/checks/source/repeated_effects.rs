//! Effects that a handler has before its question, and so again on the retry.

use std::collections::HashMap;

use super::Report;
use crate::protocol::Side;
use crate::rust::{File, Flag, Kind, Node};
use crate::survey::{Survey, is_vouched, is_vouched_function, says};

const RETRY_FIELDS: [&str; 2] = ["inputresponses", "requeststate"];

/// `results` are the places that build an `input_required` result.
pub fn check<'a>(survey: &Survey<'a>, results: &[Node<'a>], report: &mut Report<'_, 'a>) {
    let helpers = results.iter().filter_map(|it| it.function()).filter(|it| !says(*it, &RETRY_FIELDS[..1]));
    let askers = helpers.flat_map(|it| survey.program.callers(it));
    for question in results.iter().copied().chain(askers).chain(awaited_questions(survey)) {
        report_effect_before(survey, question, report);
    }
}

/// Where a handler waits for an answer and leaves the rounds to a wrapper: each `InputRequest` that an `async`
/// function builds without a result around it, and each call that leads there.
fn awaited_questions<'a>(survey: &Survey<'a>) -> Vec<Node<'a>> {
    let is_in_round = |function: &Node<'a>| {
        function.has(Flag::Async) && !says(*function, &RETRY_FIELDS) && !says(*function, &["inputrequired"])
    };
    let built = survey.sdk_names("InputRequest").filter(|it| !it.is(Kind::Type) && !it.has(Flag::Pattern));
    let mut pending: Vec<Node<'a>> = built.collect();
    let (mut questions, mut functions) = (Vec::new(), HashMap::new());
    while let Some(question) = pending.pop() {
        let Some(function) = question.function() else { continue };
        let asks = functions.entry(function).or_insert_with(|| {
            let asks = is_in_round(&function);
            if asks {
                pending.extend(survey.program.callers(function).into_iter().chain(extension_calls(survey, function)));
            }
            asks
        });
        if *asks {
            questions.push(question);
        }
    }
    questions
}

/// The calls of a method that a trait adds to one of the SDK's types.
fn extension_calls<'a>(survey: &Survey<'a>, method: Node<'a>) -> Vec<Node<'a>> {
    let program = survey.program;
    let extended = method.parent().filter(|it| it.is(Kind::Impl)).and_then(|it| program.type_of(it.child(Kind::Type)?));
    let Some(extended) = extended.filter(|ty| ty.def.sdk().is_some()) else { return Vec::new() };
    let roots = program.files_mentioning(survey.krate, method.name()).filter_map(File::root);
    let is_on_it = |call: &Node<'a>| {
        call.receiver()
            .and_then(|it| program.type_of(it))
            .is_some_and(|ty| ty.def.sdk().is_some() && ty.name() == extended.name())
    };
    roots.flat_map(|root| root.references(method.name())).filter(|it| !it.has(Flag::Test)).filter(is_on_it).collect()
}

fn report_effect_before<'a>(survey: &Survey<'a>, question: Node<'a>, report: &mut Report<'_, 'a>) {
    let Some(effect) = effect_before(survey, question) else { return };
    let name = if effect.is_call() { effect.called_name() } else { effect.name() };
    let at = effect.first().filter(|_| effect.is(Kind::Call)).unwrap_or(effect);
    report
        .add(
            "mrtr-repeated-effect",
            at,
            Some(Side::Server),
            format!("`{name}` runs before the question, and so again on the retry"),
        )
        .relate(question.location(), "the question");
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
        .filter(|it| it.is_call() || matches!(it.kind(), Kind::Macro | Kind::Binary))
        .filter(move |it| !it.ancestors().take_while(|above| statement.contains(*above)).any(is_branch))
}

fn is_effect<'a>(survey: &Survey<'a>, call: Node<'a>, depth: usize) -> bool {
    has_effect(survey, call, depth) && !is_vouched(call)
}

fn has_effect<'a>(survey: &Survey<'a>, call: Node<'a>, depth: usize) -> bool {
    if let Some(callee) = survey.program.callee(call) {
        let body =
            callee.child(Kind::Block).filter(|_| !is_vouched_function(callee)).into_iter().flat_map(Node::children);
        return depth > 0 && body.flat_map(unconditional).any(|it| is_effect(survey, it, depth - 1));
    }
    let path = if call.is(Kind::Call) { call.first().map_or("", Node::name) } else { "" };
    let on_shared_state = || call.first().is_some_and(|place| is_locked(survey, place));
    if !call.is_call() {
        return matches!(call.name(), "+=" | "-=" | "write" | "writeln") && on_shared_state();
    }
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

/// Whether the place is behind a lock, and is not a copy of what is.
fn is_locked<'a>(survey: &Survey<'a>, place: Node<'a>) -> bool {
    let variable = place.chain().last().and_then(|start| survey.program.resolve_to(start, Kind::Bind));
    let source = variable.and_then(Node::parent).filter(|it| it.is(Kind::Let)).and_then(Node::initializer);
    let steps = place.chain().chain(source.into_iter().flat_map(Node::chain)).filter(|it| it.is(Kind::MethodCall));
    let copies = |name: &str| ["clone", "copied", "collect", "to_", "len"].iter().any(|it| name.starts_with(it));
    steps.map(Node::name).take_while(|name| !copies(name)).any(|name| matches!(name, "lock" | "write" | "borrow_mut"))
}
