//! A hand-written authorization code flow: `iss` and PKCE.

use std::collections::HashSet;

use super::Report;
use super::report::CLIENT;
use crate::protocol::{RESOURCE_METADATA, Side};
use crate::rust::{Kind, Node};
use crate::survey::{Survey, Usage, Word, name_has, says};

const VERIFIER_LENGTHS: std::ops::RangeInclusive<usize> = 43..=128;

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    code_exchanges(survey, report);
    weak_pkce(survey, report);
}

/// OAuth toward an MCP server, as opposed to a product's own login or a tool's API.
pub fn is_mcp_login<'a>(survey: &Survey<'a>, node: Node<'a>) -> bool {
    let in_mcp_module = survey.is_in_mcp_module(&node.file.source.path);
    let discovers_resource =
        || node.file.root().is_some_and(|root| survey.words_in(root).any(|word| word.text.contains(RESOURCE_METADATA)));
    let is_clients = survey.client.is_some() && survey.side_at(node) != Some(Side::Server);
    (is_clients
        || (survey.server.is_none()
            && (in_mcp_module || discovers_resource())
            && survey.side_at(node) != Some(Side::Server)))
        && survey.is_mcp(node)
        && (in_mcp_module
            || survey.is_near_mcp(node)
            || discovers_resource()
            || name_has(&node.item_name(), &["mcp"])
            || is_client_library(survey))
}

/// A crate about MCP whose client speaks HTTP, and which offers no tools of its own that could have a login.
fn is_client_library(survey: &Survey<'_>) -> bool {
    let speaks_http = survey
        .client
        .as_ref()
        .is_some_and(|it| it.transports.iter().any(|it| *it != crate::protocol::Transport::Stdio));
    survey.is_dedicated() && speaks_http
}

/// Where an authorization code is traded for a token; one for each function.
fn exchanges<'a>(survey: &Survey<'a>) -> Vec<Node<'a>> {
    let is_grant =
        |node: &Node<'a>| matches!(Usage::of(*node), Usage::Stored { holder } if holder.name() == "grant_type");
    let grants = survey.words_equal_to("authorization_code").map(|word| word.node).filter(is_grant);
    let is_form = |key: &Node<'a>| {
        let form = key.ancestors().find(|it| matches!(it.kind(), Kind::Array | Kind::Object));
        matches!(Usage::of(*key), Usage::Key { .. })
            && form.is_some_and(|it| survey.spells(it, 0, "client_id") && survey.spells(it, 0, "redirect_uri"))
    };
    let forms = survey.words_equal_to("code").map(|word| word.node).filter(is_form);
    let by_library = survey.nodes(Kind::MethodCall).filter(|call| {
        call.name() == "exchange_code" && says(*call, &["authorizationcode"]) && survey.program.callee(*call).is_none()
    });
    let mut functions = HashSet::new();
    grants
        .chain(forms)
        .chain(by_library)
        .filter(|it| is_mcp_login(survey, *it) && functions.insert(it.function()))
        .collect()
}

fn code_exchanges<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let exchanges = exchanges(survey);
    // A token's claims have an `iss` too; the callback's comes with `code` or `state`.
    let is_callbacks = |node: Node<'a>| {
        let scope = if node.is(Kind::FieldDef) { node.parent() } else { node.function() };
        scope.is_some_and(|it| it.subtree().any(|it| matches!(it.name(), "code" | "state")))
    };
    let reads_iss =
        !exchanges.is_empty() && survey.spellings("iss").into_iter().any(|it| is_callbacks(it) && survey.is_mcp(it));
    let checks_issuer = |it: Node<'a>| {
        [&["issuer"][..], &["valid", "check", "verify"], &["response", "callback", "redirect"]]
            .iter()
            .all(|parts| name_has(it.called_name(), parts))
    };
    let reads_iss = reads_iss || (!exchanges.is_empty() && survey.calls().any(checks_issuer));
    for exchange in exchanges {
        let Some(function) = exchange.function() else { continue };
        if !reads_iss && !function.subtree().any(|it| it.name().split('_').any(|part| part == "iss")) {
            report.add("oauth-iss-unchecked", exchange, CLIENT, "the code is redeemed without a check of `iss`");
        }
        if !survey.program.reach(function, 1).into_iter().any(|it| says(it, &["verifier", "pkce"])) {
            report.add("oauth-pkce", exchange, CLIENT, "the code is redeemed without a PKCE verifier");
        }
    }
}

fn weak_pkce<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let is_method = |node: &Node<'a>| matches!(Usage::of(*node), Usage::Stored { holder } if holder.name() == "code_challenge_method");
    let plain = survey.words().iter().filter(|word| {
        word.text.contains("code_challenge_method=plain") || (word.text == "plain" && is_method(&word.node))
    });
    let by_library = survey.nodes(Kind::Path).filter(|path| path.short_name() == "new_random_plain");
    for node in plain.map(|word| word.node).chain(by_library).filter(|it| is_mcp_login(survey, *it)) {
        report.add("oauth-pkce", node, CLIENT, "PKCE uses the `plain` method");
    }
    let has_no_challenge =
        |node: &Node<'a>| node.file.root().is_some_and(|root| !says(root, &["challenge", "pkce", "verifier"]));
    let is_redeemed_here = |node: &Node<'a>| exchanges(survey).iter().any(|it| it.file.id == node.file.id);
    let asks_for_code = |word: &&Word<'a>| {
        word.text.contains("response_type=code")
            || (word.text == "code"
                && matches!(Usage::of(word.node), Usage::Stored { holder } if holder.name() == "response_type"))
    };
    for node in survey.words().iter().filter(asks_for_code).map(|word| word.node).filter(has_no_challenge) {
        if is_mcp_login(survey, node) && !is_redeemed_here(&node) {
            report.add("oauth-pkce", node, CLIENT, "the authorization request has no PKCE challenge");
        }
    }
    let variables = survey.nodes(Kind::Let).filter_map(|it| Some((it.first()?, it.initializer()?)));
    let functions = survey.nodes(Kind::Fn).filter_map(|it| Some((it, it.child(Kind::Block)?)));
    for (name, code) in variables.chain(functions).filter(|(name, _)| name.name().ends_with("verifier")) {
        if let Some(length) =
            verifier_length(code).filter(|it| !VERIFIER_LENGTHS.contains(it) && is_mcp_login(survey, code))
        {
            report.add(
                "oauth-pkce",
                name,
                CLIENT,
                format!("the PKCE verifier has {length} characters, outside 43 to 128"),
            );
        }
    }
}

/// For the three usual recipes: one UUID, some random characters, or random bytes in base64.
fn verifier_length(code: Node<'_>) -> Option<usize> {
    let value = code.tail()?;
    let number = |it: Node<'_>| it.last()?.name().parse::<usize>().ok();
    if value.core().called_name() == "new_v4" {
        Some(36)
    } else if value.chain().any(|it| it.name() == "collect")
        && !says(value, &["flatmap"])
        && !value.subtree().any(|it| it.is(Kind::Macro))
    {
        let from_zero = |it: &Node<'_>| {
            it.name() == ".."
                && it.first().is_some_and(|start| start.name() == "0")
                && it.text().matches('=').count() == 0
        };
        value
            .chain()
            .find(|it| it.name() == "take" || from_zero(it))
            .and_then(number)
            .filter(|_| !says(value, &["u8"]) || says(value, &["char"]))
    } else if value.called_name() == "encode" && says(value, &["urlsafe"]) {
        Some((code.subtree().find(|it| it.name() == "repeat").and_then(number)? * 4).div_ceil(3))
    } else {
        None
    }
}
