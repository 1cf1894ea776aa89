//! Finds the results of a partly migrated hand-written server that a required field has not reached.

use crate::protocol::{Era, Side, meta, method};
use crate::rust::{Kind, Node};
use crate::survey::{Action, MethodSite, Survey, Usage};

/// How many calls lie between a branch and the literal that it returns.
const DEPTH: usize = 3;

/// The field that marks a literal as the method's result.
fn marker(served: &str) -> Option<&'static str> {
    Some(match served {
        method::DISCOVER => meta::SUPPORTED_VERSIONS,
        method::TOOLS_LIST => "tools",
        method::TOOLS_CALL => "content",
        method::PROMPTS_LIST => "prompts",
        method::PROMPTS_GET => "messages",
        method::RESOURCES_LIST => "resources",
        method::TEMPLATES_LIST => "resourceTemplates",
        method::RESOURCES_READ => "contents",
        _ => return None,
    })
}

/// Whether an entry or a key is that JSON key, in Rust's spelling too.
pub fn is_key(node: Node<'_>, key: &str) -> bool {
    node.name()
        .bytes()
        .filter(|byte| *byte != b'_')
        .map(|byte| byte.to_ascii_lowercase())
        .eq(key.bytes().map(|byte| byte.to_ascii_lowercase()))
}

/// The literals that a branch builds as its result.
pub fn results_of<'a>(survey: &Survey<'a>, arm: &MethodSite<'a>) -> Vec<Node<'a>> {
    let (Some(branch), Some(marker)) = (arm.branch, marker(&arm.method)) else { return Vec::new() };
    let entries = survey.program.reached_nodes(branch, DEPTH).filter(|it| it.is(Kind::Entry) && is_key(*it, marker));
    entries.filter_map(Node::parent).collect()
}

/// The branches that modern requests reach.
pub fn modern_arms<'s, 'a>(survey: &'s Survey<'a>) -> impl Iterator<Item = &'s MethodSite<'a>> {
    let is_modern_only = survey.server.as_ref().is_some_and(|server| server.era == Some(Era::Modern));
    let dispatchers = survey.dispatchers.iter().filter(move |it| is_modern_only || it.arm(method::DISCOVER).is_some());
    dispatchers.flat_map(|it| &it.arms).filter(|arm| arm.action == Action::Dispatches)
}

/// Those of `methods` whose result is in sight and never gets `key`.
pub fn lacking<'s, 'a>(survey: &'s Survey<'a>, key: &str, methods: impl Fn(&str) -> bool) -> Vec<&'s MethodSite<'a>> {
    let program = survey.program;
    let keys = survey.words_equal_to(key).map(|word| word.node).chain(survey.spellings(key));
    let keys = keys.filter(|node| node.function().is_some() && !matches!(Usage::of(*node), Usage::Lookup { .. }));
    let is_set = |field: &Node<'a>| {
        is_key(*field, key) && crate::survey::set_field(*field).is_some_and(|(_, value)| value.name() != "None")
    };
    let writes: Vec<Node<'a>> =
        keys.chain(survey.nodes(Kind::Entry).chain(survey.nodes(Kind::Field)).filter(is_set)).collect();

    let branches = survey.methods.iter().filter(|site| site.side == Some(Side::Server)).filter_map(|site| site.branch);
    let in_branches: Vec<Node<'a>> = branches.flat_map(|branch| program.reach(branch, DEPTH)).collect();
    let is_outside = |node: Node<'a>| !in_branches.iter().any(|code| code.contains(node));
    let serves_all = |write: &Node<'a>| {
        let helper = write.function().filter(|function| in_branches.contains(function));
        is_outside(*write) || helper.is_some_and(|helper| program.callers(helper).into_iter().any(is_outside))
    };
    if writes.is_empty() || writes.iter().any(serves_all) {
        return Vec::new();
    }
    let is_written = |arm: &MethodSite<'a>| {
        let code = arm.branch.map(|branch| program.reach(branch, DEPTH + 1)).unwrap_or_default();
        // A write after all of the function's branches completes whatever they built.
        let follows = |write: Node<'a>| {
            let mut branches = survey.methods.iter().filter_map(|site| site.branch);
            write.function() == arm.node.function() && write > arm.node && !branches.any(|it| it.contains(write))
        };
        writes.iter().any(|write| follows(*write) || code.iter().any(|code| code.contains(*write)))
    };
    // A type that has the field fills it in by default.
    let has_field = |result: Node<'a>| {
        let definition = program.type_of(result).and_then(|ty| ty.def.local());
        result.child(Kind::Rest).is_some()
            && definition.is_none_or(|it| it.children_of(Kind::FieldDef).any(|field| is_key(field, key)))
    };
    let is_written = |arm: &MethodSite<'a>| is_written(arm) || results_of(survey, arm).into_iter().any(has_field);
    let has_it = |served: &str| modern_arms(survey).any(|arm| arm.method == served && is_written(arm));
    modern_arms(survey)
        .filter(|arm| methods(&arm.method) && !has_it(&arm.method) && !results_of(survey, arm).is_empty())
        .collect()
}
