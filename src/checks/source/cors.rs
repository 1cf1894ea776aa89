//! `missing-mcp-headers` in a CORS allow-list.

use super::Report;
use super::report::about;
use crate::protocol::{Side, header};
use crate::rust::{Kind, Node};
use crate::survey::{Survey, Usage, name_has, says};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    if survey.server.is_none() {
        return;
    }
    let calls =
        survey.nodes(Kind::MethodCall).filter(|call| matches!(call.name(), "allow_headers" | "allowed_headers"));
    let by_call = calls.filter_map(|call| Some((call, call.arguments().next()?)));
    let is_allow_list = |node: &Node<'a>| name_has(node.name(), &["accesscontrolallowheaders"]);
    let by_header =
        survey.nodes(Kind::Str).chain(survey.nodes(Kind::Path)).filter(is_allow_list).filter_map(
            |key| match Usage::of(key) {
                Usage::Key { value } => Some((key, value?)),
                _ => None,
            },
        );
    for (node, list) in by_call.chain(by_header) {
        let list = survey.program.origin(list);
        let is_fixed = |it: Node<'a>| {
            let it = survey.program.origin(it);
            it.is(Kind::Str) || (it.is(Kind::Path) && it.short_name().starts_with(char::is_uppercase))
        };
        let names: String = list.subtree().map(|it| survey.program.origin(it).name()).collect::<Vec<_>>().join(",");
        let is_closed =
            (list.is(Kind::Str) || (list.is(Kind::Array) && list.children().all(is_fixed))) && !names.contains('*');
        let guards_mcp = name_has(&names, &["mcpsession", "mcpprotocol", "headersessionid", "lasteventid"])
            || node.function().is_some_and(|it| says(it, &["streamablehttpservice"]) || survey.spells(it, 0, "/mcp"));
        let is_extended =
            list.with_wrappers().parent().is_some_and(|it| it.is(Kind::Let) && it.text().starts_with("let mut"));
        let place = format!("{} {}", node.file.source.path.file_name().unwrap_or_default().display(), node.item_name());
        let guards_login = name_has(&place, &["wellknown", "oauth", "metadata"]);
        if is_closed
            && !guards_login
            && guards_mcp
            && survey.is_mcp(node)
            && !is_extended
            && !name_has(&names, &["mcpmethod"])
        {
            let message = format!("the CORS allow-list leaves out `{}` and `{}`", header::METHOD, header::NAME);
            let finding = report.add("missing-mcp-headers", node, Some(Side::Server), message);
            finding.set_effect(
                "A browser refuses to send a modern request, because its preflight does not allow these headers.",
            );
            finding.set_help("Allow `MCP-Protocol-Version`, `Mcp-Method`, `Mcp-Name` and any `Mcp-Param-*` header that a tool declares.");
            about(finding, header::METHOD, None);
        }
    }
}
