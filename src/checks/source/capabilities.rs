//! Retired capabilities and parameters, where a message or its type declares them.

use super::Report;
use super::report::about;
use crate::diagnostic::rule;
use crate::protocol::{Side, meta};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, copies_field, is_off, name_has, says, set_field};

const CAPABILITIES: [&str; 11] = [
    "tools",
    "resources",
    "prompts",
    "completions",
    "logging",
    "roots",
    "sampling",
    "elicitation",
    "experimental",
    "tasks",
    "extensions",
];
const WIDE_CONTEXTS: [&str; 2] = ["thisServer", "allServers"];
const ELICITATION_ID: &str = "elicitationId";

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    for rule in rule::all() {
        let mut names: Vec<&String> = rule.triggers.capabilities.values().collect();
        names.dedup();
        for name in names {
            let only_side =
                rule.triggers.capabilities.keys().next().copied().filter(|_| rule.triggers.capabilities.len() == 1);
            for node in declarations(survey, name) {
                report.add(&rule.name, node, only_side, format!("the `{name}` capability is declared"));
            }
        }
    }
    task_parameter(survey, report);
    elicitation_id(survey, report);
    include_context(survey, report);
}

fn declarations<'a>(survey: &Survey<'a>, name: &str) -> Vec<Node<'a>> {
    let fields = survey.nodes(Kind::Entry).chain(survey.nodes(Kind::Field)).filter(|node| node.name() == name);
    let in_structs = fields.filter(|field| {
        set_field(*field).is_some_and(|(owner, value)| {
            !is_off(value) && !value.is(Kind::Bool) && !copies_field(value, name) && is_capability_struct(survey, owner)
        })
    });
    let keys = survey.words().iter().filter(|word| word.text == name).map(|word| word.node);
    let in_json = keys.filter(|key| match Usage::of(*key) {
        Usage::Key { value: Some(value) } => {
            is_declared(survey, value) && is_capability_object(survey, *key) && survey.is_mcp(*key)
        }
        _ => false,
    });
    // An error for a missing capability has the same shape as a declaration.
    let is_demand = |node: &Node<'a>| {
        let variables = node.ancestors().filter(|it| it.is(Kind::Let)).filter_map(Node::first);
        let errors = node.ancestors().filter(|it| it.is_call()).filter_map(Node::first);
        variables.chain(errors).any(|it| says(it, &["required", "needed", "missing"]))
    };
    in_structs.chain(in_json).filter(|node| !is_demand(node)).collect()
}

/// A capability's value is an object. A schema or a setting of the same name holds something else.
fn is_declared<'a>(survey: &Survey<'a>, value: Node<'a>) -> bool {
    let value = survey.program.origin(value);
    (value.is(Kind::Object) && value.entry("type").is_none() && value.entry("enabled").is_none())
        || value.called_name() == "Object"
}

fn is_capability_struct<'a>(survey: &Survey<'a>, owner: Node<'a>) -> bool {
    let Some(ty) = survey.program.type_of(owner) else {
        return name_has(owner.short_name(), &["capabilit", "caps"]) && survey.is_near_mcp(owner);
    };
    let has_mcp_fields = |definition: Node<'a>| {
        let fields = || definition.children_of(Kind::FieldDef);
        let is_capability = |it: &Node<'a>| {
            CAPABILITIES.contains(&it.name()) && it.child(Kind::Type).is_some_and(|ty| ty.name() != "bool")
        };
        fields().filter(is_capability).count() * 2 > fields().count() && survey.is_mcp(owner)
    };
    name_has(ty.name(), &["capabilit"])
        && !name_has(ty.name(), &["task"])
        && ty.def.local().map_or_else(|| survey.is_mcp(owner), has_mcp_fields)
}

fn is_capability_object<'a>(survey: &Survey<'a>, key: Node<'a>) -> bool {
    let is_named = |holder: Node<'a>| {
        name_has(holder.short_name(), &["capabilit", "caps"])
            || survey.program.text_of(holder).is_some_and(|it| it == meta::CLIENT_CAPABILITIES)
    };
    let Some(object) = key.parent().and_then(Node::parent).filter(|it| it.is(Kind::Object)) else {
        let target = key.with_wrappers().parent().and_then(Node::first).map(Node::core);
        return target.is_some_and(|it| is_named(if it.is(Kind::Index) { it.last().unwrap_or(it) } else { it }));
    };
    let entries = || object.children_of(Kind::Entry);
    matches!(Usage::of(object), Usage::Stored { holder } | Usage::Returned(holder) if is_named(holder))
        || (entries().count() > 1
            && entries().all(|it| CAPABILITIES.contains(&it.name()) && it.last().is_some_and(|it| it.is(Kind::Object))))
}

fn task_parameter<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let beside_call_fields = |node: &Node<'a>| {
        let has = |name| node.parent().is_some_and(|owner| owner.children().any(|sibling| sibling.name() == name));
        node.name() == "task" && has("name") && has("arguments") && survey.is_mcp(*node)
    };
    let in_json = survey.nodes(Kind::Entry).filter(|entry| entry.parent().is_some_and(|it| it.is(Kind::Object)));
    let in_types = survey.nodes(Kind::FieldDef).filter(|field| {
        field.enclosing(Kind::Struct).is_some_and(|it| it.derives("Deserialize") || it.derives("Serialize"))
    });
    for node in in_json.chain(in_types).filter(beside_call_fields) {
        report.add("legacy-tasks", node, None, "a tool call carries the `task` parameter");
    }
}

fn elicitation_id<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let is_key = |node: &Node<'a>| matches!(Usage::of(*node), Usage::Key { .. } | Usage::Lookup { .. });
    let keys = survey.words().iter().filter(|word| word.text == ELICITATION_ID).map(|word| word.node).filter(is_key);
    let fields = survey
        .nodes(Kind::FieldDef)
        .filter(|field| name_has(field.name(), &["id"]) && field.wire_name() == ELICITATION_ID);
    for node in keys.chain(fields).filter(|node| survey.is_mcp(*node)) {
        about(
            report.add("elicitation-complete", node, None, format!("a message carries `{ELICITATION_ID}`")),
            ELICITATION_ID,
            None,
        );
    }
}

fn include_context<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let is_set = |node: Node<'a>| match Usage::of(node) {
        Usage::Stored { .. } => true,
        Usage::Argument { call, .. } => says(call, &["context"]),
        _ => false,
    };
    let written = survey
        .words()
        .iter()
        .filter(|word| WIDE_CONTEXTS.contains(&&*word.text))
        .map(|word| (word.node, word.text.to_string()));
    let variants = survey
        .nodes(Kind::Path)
        .filter(|path| matches!(path.short_name(), "ThisServer" | "AllServers") && !path.has(Flag::Pattern));
    let variants =
        variants.filter_map(|path| Some((path, survey.program.resolve_to(path, Kind::Variant)?.wire_name())));
    for (node, value) in
        written.chain(variants).filter(|(node, value)| WIDE_CONTEXTS.contains(&value.as_str()) && is_set(*node))
    {
        report.add(
            "include-context",
            node,
            Some(Side::Server),
            format!("a sampling request asks for `{value}` context"),
        );
    }
}
