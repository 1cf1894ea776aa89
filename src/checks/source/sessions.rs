//! `connection-state` that hangs on the session: maps keyed by its id, and handlers built anew for each.

use std::collections::HashSet;

use super::Report;
use crate::diagnostic::{Severity, rule};
use crate::protocol::{Era, Side, header};
use crate::rust::{Kind, Node};
use crate::survey::{SdkSiteKind, Survey, Usage, name_has, says};

/// How many variables and functions a session id is followed through.
const MAX_HOPS: usize = 6;

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let Some(server) = &survey.server else { return };
    let mut reported = HashSet::new();
    for read in session_reads(survey) {
        let is_shared = server.era != Some(Era::Dual) || serves_both_eras(survey, read);
        for lookup in keyed_lookups(survey, read, MAX_HOPS).into_iter().filter(|it| reported.insert(it.function())) {
            let message = "state is looked up by the session id, which modern requests do not have";
            let finding = if is_shared {
                report.add("connection-state", lookup, Some(Side::Server), message)
            } else {
                report.add_fallback("connection-state", lookup, Side::Server, message)
            };
            finding.relate(read.location(), "the session id is read here");
        }
    }
    per_session_fields(survey, report);
}

fn session_reads<'a>(survey: &Survey<'a>) -> Vec<Node<'a>> {
    let by_hand = survey.words_equal_to(header::SESSION_ID).map(|word| word.node);
    let sites = || survey.sdk_sites_of("session-id");
    let constants = sites().filter(|site| site.kind == SdkSiteKind::Name).map(|site| site.node);
    let is_read = |node: &Node<'a>| match Usage::of(*node) {
        Usage::Argument { call, .. } => name_has(call.called_name(), &["header"]),
        usage => matches!(usage, Usage::Lookup { .. }),
    };
    let calls = sites().filter(|site| site.name == "session_id").map(|site| site.node);
    by_hand
        .chain(constants)
        .filter(is_read)
        .chain(calls)
        .filter(|node| survey.side_at(*node) != Some(Side::Client))
        .collect()
}

/// Whether a dual-era server tells callers apart by this read of the session header on every request.
pub fn serves_both_eras<'a>(survey: &Survey<'a>, read: Node<'a>) -> bool {
    let Some(server) = survey.server.as_ref().filter(|server| server.era == Some(Era::Dual)) else { return false };
    let has_default =
        || read.statement().subtree().any(|call| call.name().starts_with("unwrap_or") && call.contains(read));
    let in_handler = || {
        let function = read.function();
        survey.entrances.iter().any(|it| {
            it.method.contains('/')
                && survey.program.reach(it.code, 2).iter().any(|it| it.contains(read) || Some(*it) == function)
        })
    };
    (if server.by_hand { has_default() } else { in_handler() })
        && !survey.is_era_aware(read, 1)
        && !keyed_lookups(survey, read, MAX_HOPS).is_empty()
}

/// The map lookups whose key is this value, after variables, returns and parameters.
fn keyed_lookups<'a>(survey: &Survey<'a>, value: Node<'a>, hops: usize) -> Vec<Node<'a>> {
    let Some(hops) = hops.checked_sub(1) else { return Vec::new() };
    let program = survey.program;
    let through = |pattern: Node<'a>| -> Vec<Node<'a>> {
        let uses = pattern.subtree().filter(|it| it.is(Kind::Bind)).flat_map(|bind| program.uses_of(bind));
        uses.flat_map(|read| lookup_by(survey, read).map_or_else(|| keyed_lookups(survey, read, hops), |it| vec![it]))
            .collect()
    };
    let is_name = value.is(Kind::Str) || value.short_name().starts_with(char::is_uppercase);
    let value =
        if is_name { value.with_wrappers().parent().unwrap_or(value) } else { value }.chain_end().with_wrappers();
    let Some(parent) = value.parent() else { return Vec::new() };
    if let Some((adapter, _)) = parent.as_argument().filter(|_| parent.is(Kind::Closure)) {
        return keyed_lookups(survey, adapter, hops);
    }
    match (parent.kind(), Usage::of(value)) {
        (Kind::Let | Kind::LetCond, _) => parent.first().map(through).unwrap_or_default(),
        (Kind::Match, _) => {
            let arms = parent.children_of(Kind::Arm).filter_map(Node::first).flat_map(through);
            arms.chain(keyed_lookups(survey, parent, hops)).collect()
        }
        (_, Usage::Returned(function)) => program
            .callers(function)
            .into_iter()
            .filter(|it| it.is_call())
            .flat_map(|call| keyed_lookups(survey, call, hops))
            .collect(),
        (_, Usage::Argument { call, .. }) if call.called_name() == "Ok" => keyed_lookups(survey, call, hops),
        (_, Usage::Argument { call, position }) => {
            let parameters = program.callee(call).and_then(|callee| callee.parameters().nth(position)?.first());
            parameters.map(through).unwrap_or_default()
        }
        _ => lookup_by(survey, value).into_iter().collect(),
    }
}

fn lookup_by<'a>(survey: &Survey<'a>, key: Node<'a>) -> Option<Node<'a>> {
    let (call, position) = key.with_wrappers().as_argument()?;
    let is_map =
        || survey.program.type_of(call.first()?).map(|ty| ty.name().ends_with("Map") || ty.name().ends_with("Cache"));
    let reads = matches!(call.name(), "get" | "get_mut" | "entry" | "contains_key") && position == 0;
    (reads && is_map().unwrap_or(true)).then_some(call)
}

/// An SDK's HTTP service calls its factory for every modern request.
fn per_session_fields<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let program = survey.program;
    let triggers = &rule::named("session-id").triggers.sdk;
    let is_stateless = triggers.iter().any(|it| survey.switches_off(&it.unless_off))
        || survey.sdk_names("NeverSessionManager").next().is_some();
    for service in survey.sdk_names("StreamableHttpService::new").filter(|_| !is_stateless) {
        let Some(factory) = service.parent().and_then(|call| call.arguments().next()).map(|it| program.origin(it))
        else {
            continue;
        };
        let is_handler = |record: &Node<'a>| {
            let ty = program.type_of(*record);
            ty.is_some()
                && survey.handlers.iter().any(|handler| {
                    handler.node.child(Kind::Type).and_then(|it| program.type_of(it)).map(|it| it.def)
                        == ty.clone().map(|it| it.def)
                })
        };
        let records = program.reached_nodes(factory, 2).filter(|node| node.is(Kind::Record)).filter(is_handler);
        let mut entries = records.flat_map(|record| record.children_of(Kind::Entry));
        let Some(entry) = entries.find(|entry| factory.is(Kind::Closure) && is_fresh_state(survey, *entry)) else {
            continue;
        };
        let message = format!(
            "`{}` is built anew in the session factory, so each modern request starts with an empty one",
            entry.name()
        );
        let constructor =
            factory.subtree().find(|it| it.is_call() && program.callee(*it).is_some()).and_then(Node::first);
        let finding = report.add("connection-state", constructor.unwrap_or(factory), Some(Side::Server), message);
        finding.severity = Severity::Warning;
        finding.relate(entry.location(), "created here");
    }
}

fn is_fresh_state<'a>(survey: &Survey<'a>, entry: Node<'a>) -> bool {
    let program = survey.program;
    let Some(value) = entry.last().map(|it| program.origin(it)) else { return false };
    let owner = entry.parent().and_then(|record| program.type_of(record)?.def.local());
    let Some(field) = owner.and_then(|owner| owner.children_of(Kind::FieldDef).find(|it| it.name() == entry.name()))
    else {
        return false;
    };
    let is_constant = value.is(Kind::Call)
        && value
            .subtree()
            .all(|it| !it.is(Kind::Path) || it.name().starts_with(char::is_uppercase) || it.name().contains("::"));
    let is_built = says(value, &["mutex", "rwlock", "atomic", "dashmap", "default"]);
    let is_changed = |read: Node<'a>| {
        let changes = |it: Node<'a>| {
            matches!(it.name(), "lock" | "write" | "fetch_add" | "fetch_sub" | "store" | "insert" | "entry")
        };
        read.name() == field.name()
            && read.parent().is_some_and(changes)
            && program.field_definition(read) == Some(field)
    };
    is_constant
        && is_built
        && !name_has(field.name(), &["cache", "lock", "limit", "processor", "peer", "level", "subscri"])
        && survey.nodes(Kind::Field).any(is_changed)
}
