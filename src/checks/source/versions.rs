//! `hardcoded-protocol-version` and `ineffective-version-pin`.

use super::Report;
use crate::protocol::{Era, Side, header, revision};
use crate::rust::{Flag, Kind, Node};
use crate::survey::{Survey, Usage, Word, name_has, says};

const RULE: &str = "hardcoded-protocol-version";

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let literals = survey
        .words()
        .iter()
        .filter(|word| word.definition.is_none() && (revision::is_known(&word.text) || is_invented(word)));
    let literals = literals.map(|word| (word.node, word.text.to_string()));
    let constants =
        survey.nodes(Kind::Path).filter(|path| path.function().is_some() || path.enclosing(Kind::Const).is_some());
    let constants = constants.filter_map(|path| {
        Some((path, revision::in_identifier(path.short_name()).filter(|it| revision::is_legacy(it))?))
    });
    let narrowed = survey.narrowed_versions();
    if let Some((hook, Era::Legacy)) = narrowed {
        report.add(
            RULE,
            hook,
            Some(Side::Server),
            format!("the server's list of revisions leaves out {}", revision::MODERN),
        );
    }
    for (node, date) in literals.chain(constants) {
        if narrowed.is_some_and(|(hook, _)| hook.contains(node)) || node.parent().is_some_and(|it| it.is(Kind::Import))
        {
            continue;
        }
        match Usage::of(node) {
            Usage::Defines(constant) if constant.is(Kind::Const) => named(survey, node, constant, &date, report),
            _ if survey.is_mcp(node) && is_spoken(survey, node) => in_place(survey, node, &date, report),
            _ => {}
        }
    }
}

fn in_place<'a>(survey: &Survey<'a>, node: Node<'a>, date: &str, report: &mut Report<'_, 'a>) {
    let side = survey.sdk_side_around(node).or_else(|| survey.side_at(node));
    if is_ineffective_pin(survey, node) {
        let message = format!("`get_info` names {date}, but the server still serves {}", revision::MODERN);
        report.add("ineffective-version-pin", node, Some(Side::Server), message);
    } else if node.is(Kind::Path) {
        let is_fallback = side.and_then(|it| survey.speaker(it)).is_some_and(|it| it.era == Some(Era::Dual));
        if !is_fallback && survey.narrowed_versions().is_none_or(|_| side != Some(Side::Server)) {
            report.add(RULE, node, side, format!("`{}` pins the legacy revision {date}", node.short_name()));
        }
    } else {
        report.add(RULE, node, side, format!("the revision {date} is written into the code"));
    }
}

/// The SDK takes this revision only as the answer to an `initialize` that it cannot match.
fn is_ineffective_pin<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let is_open = survey.server.as_ref().is_some_and(|it| !it.by_hand && it.era == Some(Era::Dual));
    let mut handlers =
        survey.handlers.iter().filter(|it| it.side == Side::Server && it.hook("supported_protocol_versions").is_none());
    is_open
        && handlers.any(|it| {
            it.hook("get_info").is_some_and(|info| survey.program.reach(info, 2).iter().any(|code| code.contains(node)))
        })
}

fn named<'a>(survey: &Survey<'a>, literal: Node<'a>, constant: Node<'a>, date: &str, report: &mut Report<'_, 'a>) {
    if date >= revision::MODERN {
        return;
    }
    let is_use = |path: &Node<'a>| {
        !path.parent().is_some_and(|it| it.is(Kind::Import)) && survey.program.origin(*path) == literal
    };
    let by_name = survey.nodes(Kind::Path).filter(|path| path.short_name() == constant.name()).filter(is_use);
    let by_word = survey.words().iter().filter(|word| word.definition == Some(literal)).map(|word| word.node);
    let uses: Vec<Node<'a>> = by_name.chain(by_word).collect();
    let is_listed = uses.iter().any(|it| matches!(Usage::of(*it), Usage::Listed(list) if list.children().count() > 1));
    let mut spoken = uses
        .iter()
        .copied()
        .filter(|it| survey.is_mcp(*it) && is_spoken(survey, *it) && !is_negotiation_default(survey, *it));
    // A library's only revision constant is what its users speak.
    let is_exported = || {
        let is_only =
            survey.words().iter().filter(|word| revision::is_known(&word.text)).all(|word| word.node == literal);
        uses.is_empty()
            && is_only
            && constant.has(Flag::Public)
            && name_has(constant.name(), &["protocol", "mcp"])
            && survey.is_mcp(constant)
    };
    let speaks_modern = |site: Node<'a>| match survey.side_at(site) {
        Some(side) => survey.speaker(side).is_some_and(|it| it.speaks_modern()),
        None => [&survey.server, &survey.client].into_iter().flatten().any(|it| it.speaks_modern()),
    };
    if let Some(pin) = uses.iter().find(|it| is_ineffective_pin(survey, **it)) {
        return in_place(survey, *pin, date, report);
    }
    let site = spoken.find(|site| !speaks_modern(*site));
    if !is_listed && (site.is_some() || is_exported()) {
        let finding = report.add(
            RULE,
            literal,
            site.and_then(|it| survey.side_at(it)),
            format!("`{}` pins the legacy revision {date}", constant.name()),
        );
        if let Some(site) = site {
            finding.relate(site.location(), "used here");
        }
    }
}

/// What a server answers when the client's revision is not on its list.
fn is_negotiation_default<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let is_list = |it: Node<'a>| {
        it.is(Kind::Path) && it.short_name().starts_with(char::is_uppercase) && {
            let list = survey.program.origin(it);
            list.is(Kind::Array) && survey.words_in(list).filter(|word| revision::is_known(&word.text)).count() > 1
        }
    };
    node.function().is_some_and(|function| function.subtree().any(is_list))
}

/// Whether the value goes into a message or decides a branch, and is not a list's member, a label or a setting's default.
fn is_spoken<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let is_version = |holder: Node<'a>| {
        let name = survey.program.text_of(holder);
        let name = name.as_deref().unwrap_or(holder.short_name());
        name_has(name, &["version", "revision", "protocol", "negotiated"])
            && !name_has(name, &["api", "legacy", "min", "since", "until", "introduced", "deprecated", "schema"])
    };
    if is_setting(node) || is_among_revisions(survey, node) {
        return false;
    }
    match Usage::of(node) {
        // JSON has the protocol's own keys; under any other, a revision is part of a payload.
        Usage::Stored { holder }
            if node.is(Kind::Str) && holder.parent().and_then(Node::parent).is_some_and(|it| it.is(Kind::Object)) =>
        {
            survey.program.text_of(holder).is_none_or(|key| {
                key.ends_with("protocolVersion") || key.eq_ignore_ascii_case(header::PROTOCOL_VERSION)
            }) && is_version(holder)
        }
        Usage::Stored { holder } | Usage::Returned(holder) => is_version(holder),
        Usage::Compared { equal, .. } => {
            !node.is(Kind::Path) || (equal.is_some() && revision::in_identifier(node.short_name()).is_none())
        }
        Usage::Matched(_) => node.is(Kind::Str),
        Usage::Yielded(arm) => arm.parent().is_some_and(|choice| is_spoken(survey, choice)),
        Usage::Argument { call, .. }
            if call.called_name().starts_with("unwrap_or") || call.called_name() == "map_or" =>
        {
            !call.chain().any(|it| says(it, &["config", "env::", "settings", "options", "opts", "cli"]))
        }
        Usage::Argument { call, position } => {
            let parameter = survey.program.callee(call).and_then(|callee| callee.parameters().nth(position)?.first());
            parameter.map_or_else(
                || says(call.first().unwrap_or(call), &["version", "initialize"]) || is_version(call),
                is_version,
            )
        }
        _ => false,
    }
}

fn is_setting(node: Node<'_>) -> bool {
    let is_settings = |name: &str| {
        name_has(name, &["config", "options", "settings", "args"]) && !matches!(name, "ServerConfig" | "ClientConfig")
    };
    node.enclosing(Kind::Attr).is_some()
        || node.function().is_some_and(|it| {
            it.name().starts_with("default_")
                && it
                    .child(Kind::Block)
                    .is_some_and(|body| body.contains(node) && body.tail().map(Node::core) == Some(node))
        })
        || node.enclosing(Kind::Impl).is_some_and(|it| {
            it.implemented_trait().is_some_and(|it| it.name() == "Default")
                && it.child(Kind::Type).is_some_and(|it| is_settings(it.name()))
        })
}

/// A `match` or a chain of `||` that goes through several revisions is a list of them.
fn is_among_revisions<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let is_table = |it: &Node<'a>| {
        matches!(it.kind(), Kind::Match | Kind::Or) || (it.is(Kind::Binary) && matches!(it.name(), "||" | "&&"))
    };
    let stops = |it: &Node<'a>| matches!(it.kind(), Kind::Object | Kind::Record | Kind::Let | Kind::Stmt);
    node.ancestors().take_while(|it| !stops(it)).filter(is_table).any(|table| {
        let revisions = table.subtree().filter_map(|it| revision::in_identifier(it.short_name()));
        let mut dates: Vec<String> = survey
            .words_in(table)
            .map(|word| word.text.to_string())
            .filter(|it| revision::is_known(it))
            .chain(revisions)
            .collect();
        dates.sort();
        dates.dedup();
        dates.len() > 1
    })
}

/// A date that is no revision, yet is given as the protocol's version.
fn is_invented(word: &Word<'_>) -> bool {
    revision::is_date(&word.text)
        && matches!(Usage::of(word.node), Usage::Stored { holder } | Usage::Defines(holder) if name_has(holder.name(), &["protocolversion"]))
}
