//! Removed headers that are read, written or exposed by hand.

use super::report::{about, actor};
use super::{Report, sessions};
use crate::diagnostic::rule;
use crate::protocol::header;
use crate::rust::{Kind, Node};
use crate::survey::{Survey, Usage, Word, name_has, says};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    for rule in rule::all() {
        for name in &rule.triggers.headers {
            for word in survey.words() {
                let Some(verb) = use_of_header(survey, word, name) else { continue };
                if name == header::SESSION_ID || is_mcp_stream(survey, word.node) {
                    let side = survey.side_at(word.node);
                    let message = format!("{} {verb} the `{name}` header", actor(side));
                    let finding = if name == header::SESSION_ID && sessions::serves_both_eras(survey, word.node) {
                        report.add_shared(&rule.name, word.node, side, message)
                    } else {
                        report.add(&rule.name, word.node, side, message)
                    };
                    about(finding, name, word.definition);
                }
            }
        }
    }
}

/// A program may have other event streams beside MCP's.
fn is_mcp_stream<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let by_hand = [&survey.server, &survey.client].into_iter().flatten().any(|speaker| speaker.by_hand);
    let with_session = node.function().is_some_and(|function| survey.spells(function, 0, header::SESSION_ID));
    with_session
        || survey.is_hand_written_mcp(node)
        || (by_hand
            && survey.is_mcp(node)
            && node.file.root().is_some_and(|root| says(root, &["session", "jsonrpc", "mcp"])))
        || survey.is_in_mcp_module(&node.file.source.path)
}

fn use_of_header<'a>(survey: &Survey<'a>, word: &Word<'a>, name: &str) -> Option<&'static str> {
    let text = &*word.text;
    if text.len() < name.len() || !text.contains('-') {
        return None;
    }
    if text.eq_ignore_ascii_case(name) {
        return use_of_name(survey, word.node, true);
    }
    let starts_line = |line: &str| {
        line.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name)) && line[name.len()..].starts_with(':')
    };
    if text.contains("\r\n") && text.split("\r\n").any(starts_line) {
        return Some("writes");
    }
    if starts_line(text)
        && text.trim_end().len() == name.len() + 1
        && !matches!(Usage::of(word.node), Usage::Printed(_))
    {
        return Some("reads");
    }
    let is_member = text.split([',', ':', '\r']).any(|part| part.trim().eq_ignore_ascii_case(name));
    (is_member && text.contains(',') && says_cors(word.node)).then_some("exposes")
}

fn use_of_name<'a>(survey: &Survey<'a>, node: Node<'a>, follow_variables: bool) -> Option<&'static str> {
    match Usage::of(node) {
        Usage::Lookup { read } if read.name() == "remove" => None,
        Usage::Lookup { .. } | Usage::Compared { .. } => Some("reads"),
        Usage::Matched(arm) => arm.first().filter(|pattern| survey.words_in(*pattern).count() == 1).map(|_| "reads"),
        Usage::Key { .. } => Some("writes"),
        Usage::Stored { holder } if holder.is(Kind::Bind) && follow_variables => {
            survey.program.uses_of(holder).find_map(|read| use_of_name(survey, read, false))
        }
        // Lists of headers to redact or to strip are not uses.
        Usage::Listed(_) | Usage::Stored { .. } => says_cors(node).then_some("exposes"),
        Usage::Argument { call, .. }
            if name_has(call.first().map_or("", Node::name), &["err"])
                || name_has(call.called_name(), &["err", "expect", "context", "missing", "invalid"]) =>
        {
            None
        }
        // A search of an error's text.
        Usage::Argument { call, .. }
            if call.name() == "contains" && call.first().is_some_and(|it| !says(it, &["header"])) =>
        {
            None
        }
        Usage::Argument { .. } if says_cors(node) => Some("exposes"),
        Usage::Argument { .. } | Usage::Returned(_) => Some("uses"),
        _ => None,
    }
}

fn says_cors(node: Node<'_>) -> bool {
    let words = ["cors", "accesscontrol", "exposeheader", "exposedheader", "allowheader", "allowedheader"];
    says(node.statement(), &words)
        || name_has(node.name(), &words)
        || node.function().is_some_and(|it| name_has(it.name(), &words))
}
