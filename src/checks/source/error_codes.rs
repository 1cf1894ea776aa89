//! `retired-error-code`. The numbers are common, so the words around one must give its meaning.

use super::Report;
use super::report::about;
use crate::diagnostic::Finding;
use crate::project::sdk::Supply;
use crate::protocol::{Side, code, method};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{SdkSite, Survey, Usage, name_has};

const RULE: &str = "retired-error-code";

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let is_retired = |number: &i64| code::replacement(*number).is_some() || *number == code::RETIRED_URL_ELICITATION;
    let literals: Vec<(Node<'a>, i64)> =
        survey.nodes(Kind::Int).filter_map(|node| Some((node, node.name().parse().ok().filter(is_retired)?))).collect();
    for &(literal, number) in &literals {
        let definition = literal.ancestors().take(3).find(|it| matches!(it.kind(), Kind::Const | Kind::Variant));
        let sites = definition.map_or_else(|| vec![literal], |definition| uses_of(survey, definition));
        let is_tested = sites.iter().any(|site| !is_emitted(*site)) || is_replaced(&literals, number);
        let is_translated = is_tested && survey.server.as_ref().is_some_and(|it| it.speaks_modern());
        for site in sites.into_iter().filter(|site| is_emitted(*site) && survey.is_mcp(*site)) {
            let Some(meaning) = meaning(survey, site, number) else { continue };
            let in_server_module = site
                .file
                .source
                .path
                .strip_prefix(&survey.krate.target.folder)
                .is_ok_and(|it| name_has(&it.to_string_lossy(), &["server"]));
            if survey.side_at(site) == Some(Side::Client) && !in_server_module {
                continue;
            }
            let message = format!("the server answers {number} for {meaning}");
            // A table of every code says nothing about the era in which one is used.
            let is_legacys =
                is_translated || survey.is_era_aware(site, 0) || matches!(Usage::of(site), Usage::Yielded(_));
            let was_released = [code::RETIRED_RESOURCE_NOT_FOUND, code::RETIRED_URL_ELICITATION].contains(&number);
            let finding = if was_released && is_legacys {
                report.add(RULE, site, Some(Side::Server), message)
            } else {
                report.add_shared(RULE, site, Some(Side::Server), message)
            };
            about(finding, &number.to_string(), definition.map(|_| literal));
            if let (Some(replacement), false) = (code::replacement(number), finding.fallback) {
                finding.set_help(format!("Answer {replacement}."));
            }
        }
    }
}

/// Whether some branch tests for the code and names its successor.
fn is_replaced(literals: &[(Node<'_>, i64)], number: i64) -> bool {
    let successor = code::replacement(number).map(|it| it.to_string());
    let mut branches = literals.iter().filter(|(_, it)| *it == number).filter_map(|(it, _)| Usage::of(*it).branch());
    branches.any(|branch| branch.subtree().any(|it| Some(it.name()) == successor.as_deref()))
}

fn uses_of<'a>(survey: &Survey<'a>, definition: Node<'a>) -> Vec<Node<'a>> {
    let named =
        survey.nodes(Kind::Path).filter(|path| path.short_name() == definition.name() && path.function().is_some());
    named
        .filter(|path| {
            !path.parent().is_some_and(|it| it.is(Kind::Import))
                && survey.program.resolve_to(*path, definition.kind()) == Some(definition)
        })
        .collect()
}

fn is_emitted(node: Node<'_>) -> bool {
    let value = node
        .as_argument()
        .map(|(call, _)| call)
        .filter(|call| call.arguments().count() == 1 && call.called_name().starts_with(char::is_uppercase));
    let is_decoded = |arm: Node<'_>| arm.first().is_some_and(|pattern| pattern.is(Kind::Int));
    !node.has(Flag::Pattern)
        && !node.ancestors().any(|it| it.is(Kind::Arm) && is_decoded(it))
        && !matches!(Usage::of(value.unwrap_or(node)), Usage::Compared { .. } | Usage::Listed(_) | Usage::Printed(_))
}

fn meaning<'a>(survey: &Survey<'a>, site: Node<'a>, number: i64) -> Option<&'static str> {
    let unit =
        site.ancestors().find(|it| it.is(Kind::Arm) || it.parent().is_some_and(|parent| parent.is(Kind::Block)))?;
    let mut words: Vec<&str> = unit.subtree().map(Node::name).collect();
    let is_constructor = unit
        .parent()
        .is_some_and(|block| block.children().count() == 1 && block.parent().is_some_and(|it| it.is(Kind::Fn)));
    words.extend(site.function().filter(|_| is_constructor).map(Node::name));
    let has = |parts: &[&str]| words.iter().any(|word| name_has(word, parts));
    let reads_resource = || {
        site.function().is_some_and(|it| name_has(it.name(), &["resource"]))
            || survey.entrances.iter().any(|it| it.method == method::RESOURCES_READ && it.code.contains(site))
    };
    let (applies, meaning) = match number {
        code::RETIRED_RESOURCE_NOT_FOUND => {
            let is_missing = has(&["notfound", "unknown", "nosuch", "missing", "notexist"]);
            (is_missing && (has(&["resource"]) || reads_resource()), "a missing resource")
        }
        code::RETIRED_URL_ELICITATION => (has(&["elicit"]), "a required URL elicitation"),
        code::DRAFT_HEADER_MISMATCH => (has(&["header"]) && has(&["mismatch", "notmatch"]), "a header mismatch"),
        code::DRAFT_MISSING_CAPABILITY => {
            (has(&["clientcapabilit", "requiredcapabilit"]), "a missing client capability")
        }
        _ => (has(&["version"]) && has(&["support"]), "an unsupported version"),
    };
    applies.then_some(meaning)
}

/// An SDK's constructor or constant for a retired code, where that version does not remap it.
pub fn sdk_name<'r, 'a>(
    survey: &Survey<'a>,
    site: &SdkSite<'a>,
    report: &'r mut Report<'_, 'a>,
) -> Option<&'r mut Finding> {
    let sdk = survey.sdk_use(site.sdk);
    let is_not_found = name_has(site.name, &["notfound"]);
    let is_sent = |supply| sdk.supplies(supply) == Some(false);
    let in_tool = || {
        let mut tools = survey.entrances.iter().filter(|it| it.method == method::TOOLS_CALL);
        tools.any(|tool| survey.program.reach(tool.code, 2).iter().any(|code| code.contains(site.node)))
    };
    let is_on_the_wire =
        !is_not_found || is_sent(Supply::NotFoundInRead) || (is_sent(Supply::NotFoundInCall) && in_tool());
    let number = if is_not_found { code::RETIRED_RESOURCE_NOT_FOUND } else { code::RETIRED_URL_ELICITATION };
    let message = format!("`{}` answers {number} on {sdk}", site.name);
    (is_on_the_wire && survey.server.is_some()).then(|| report.add_shared(RULE, site.node, Some(Side::Server), message))
}
