//! `nondeterministic-tool-order`: a hash map's order reaches the tool list unsorted.

use std::collections::HashSet;

use super::Report;
use crate::protocol::{Side, method};
use crate::rust::{Kind, Node};
use crate::survey::{Survey, name_has, says};

const MAX_CALLS: usize = 4;
const UNORDERED: [&str; 6] = ["HashMap", "HashSet", "DashMap", "FxHashMap", "AHashMap", "FnvHashMap"];
const ITERATORS: [&str; 6] = ["values", "keys", "iter", "into_iter", "into_values", "into_keys"];

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let mut seen = HashSet::new();
    let mut pending: Vec<(Node<'a>, Node<'a>, usize)> =
        survey.entrances.iter().filter(|it| it.method == method::TOOLS_LIST).map(|it| (it.code, it.code, 0)).collect();
    while let Some((entrance, code, depth)) = pending.pop() {
        if !seen.insert(code) || survey.program.crate_of(code.file).id != survey.krate.id {
            continue;
        }
        let last_sort = code.subtree().filter(|it| is_sort(survey, *it)).map(|it| it.range().end).max().unwrap_or(0);
        for node in code.subtree().filter(|it| it.range().start >= last_sort) {
            if let Some(map) = unordered_source(survey, node) {
                let message = format!("the tool list is built in the order of a `{map}`");
                let finding = report.add("nondeterministic-tool-order", node, Some(Side::Server), message);
                finding.subject = Some(method::TOOLS_LIST.to_owned());
                if !entrance.contains(node) {
                    finding.relate(entrance.location(), "the list is served here");
                }
            } else if node.is_call() && depth < MAX_CALLS {
                let is_certain = survey.program.callee(node).is_some();
                let callees =
                    survey.program.possible_callees(node).into_iter().filter(|it| gives_tools(*it, is_certain, depth));
                pending.extend(callees.map(|callee| (entrance, callee, depth + 1)));
            }
        }
    }
}

fn is_sort<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    node.called_name().contains("sort")
        || (node.is(Kind::Type) && node.short_name().starts_with("BTree") && node.enclosing(Kind::Block).is_some())
        || (node.is_call()
            && node.arguments().any(|it| it.name() == "&mut")
            && survey.program.callee(node).is_some_and(|it| says(it, &["sort"])))
}

/// A function that gives several tools, and not one tool's schema or a list of something else.
fn gives_tools(function: Node<'_>, is_certain: bool, depth: usize) -> bool {
    let returns = |words: &[&str]| function.child(Kind::Returns).is_some_and(|it| says(it, words));
    let returns_many = returns(&["vec", "iterator", "list"]);
    let is_named =
        name_has(function.name(), &["list", "tools", "definitions", "descriptors", "schemas", "catalog", "specs"]);
    let is_about_tools = returns(&["tool"]) || name_has(&function.item_name(), &["tool", "registry"]);
    (returns_many && returns(&["tool"]))
        || (is_named && (is_certain || is_about_tools))
        || (returns_many && is_certain && depth == 0 && !returns(&["str"]))
}

/// The kind of map, if the node walks one and keeps the order.
fn unordered_source<'a>(survey: &Survey<'a>, node: Node<'a>) -> Option<String> {
    let in_loop =
        |it: Node<'a>| it.parent().filter(|parent| parent.is(Kind::For) && parent.children().nth(1) == Some(it));
    let map = match node.kind() {
        Kind::MethodCall if ITERATORS.contains(&node.name()) => node.first()?,
        Kind::Unary | Kind::Path | Kind::Field | Kind::Await if in_loop(node).is_some() => node,
        _ => return None,
    };
    let end = node.chain_end();
    let keeps_order = match in_loop(end) {
        Some(walk) => walk.last()?.subtree().any(|it| matches!(it.called_name(), "push" | "extend" | "append")),
        None => collects_list(survey, end),
    };
    let ty = keeps_order.then(|| survey.program.type_of(map))??;
    UNORDERED.contains(&ty.name()).then(|| ty.name().to_owned())
}

fn collects_list<'a>(survey: &Survey<'a>, end: Node<'a>) -> bool {
    let collect = end.chain().find(|it| it.name() == "collect");
    let declared = || end.parent().filter(|it| it.is(Kind::Let))?.child(Kind::Type);
    let target =
        collect.and_then(|it| it.child(Kind::Type)).or_else(declared).and_then(|it| survey.program.type_of(it));
    let is_returned_iterator =
        || end.function().and_then(|it| it.child(Kind::Returns)).is_some_and(|it| says(it, &["iterator"]));
    let extends = || end.as_argument().is_some_and(|(call, _)| call.name() == "extend");
    let is_joined = end.chain().any(|it| matches!(it.name(), "join" | "len" | "count"));
    (collect.is_some() || extends() || is_returned_iterator())
        && !is_joined
        && target.is_none_or(|ty| !ty.name().ends_with("Map") && !ty.name().ends_with("Set"))
}
