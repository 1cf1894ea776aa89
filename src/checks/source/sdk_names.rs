//! Uses of the SDK names that the rules' data files list.

use super::{Report, connection_state, error_codes, methods, mrtr};
use crate::diagnostic::Finding;
use crate::protocol::{Side, method};
use crate::rust::{Kind, Node};
use crate::survey::{SdkSite, SdkSiteKind, Survey};

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    for site in &survey.sdk_sites {
        let (rule, name, feature) = (site.rule.name.as_str(), site.name, &site.rule.triggers.feature);
        let plain = match site.kind {
            SdkSiteKind::Hook => match site.sdk.hooks.get(name) {
                Some(method) => format!("the `{name}` hook handles `{method}`"),
                None => format!("the `{name}` hook handles {feature}"),
            },
            SdkSiteKind::Field => format!("`{name}` turns on {feature}"),
            SdkSiteKind::Call if name.starts_with("serve") => format!("`{name}` opens the client with {feature} only"),
            SdkSiteKind::Call if name.starts_with("enable_") => format!("`{name}` declares {feature}"),
            SdkSiteKind::Call | SdkSiteKind::Name => format!("`{name}` uses {feature}"),
        };
        let finding = match rule {
            "server-initiated-request" => {
                Some(mrtr::server_initiated(survey, site.node, format!("`{name}` sends {feature}"), report))
            }
            "connection-state" => connection_state::sdk_call(survey, site, report),
            "retired-error-code" => error_codes::sdk_name(survey, site, report),
            "subscription-protocol" => unsubscribed_change(survey, site, report),
            "input-required-unhandled" => single_round(survey, site, report),
            "oauth-iss-unchecked" => {
                Some(report.add(rule, site.node, site.side, format!("`{name}` redeems the code without its `iss`")))
            }
            _ => Some(report.add(rule, site.node, site.side, plain)),
        };
        if let Some(finding) = finding {
            let triggers = &site.rule.triggers;
            let hooked = site.sdk.hooks.get(name).filter(|_| site.kind == SdkSiteKind::Hook);
            finding.subject = hooked.or(triggers.methods.first()).or(triggers.headers.first()).cloned();
        }
    }
}

fn unsubscribed_change<'r, 'a>(
    survey: &Survey<'a>,
    site: &SdkSite<'a>,
    report: &'r mut Report<'_, 'a>,
) -> Option<&'r mut Finding> {
    let is_listen_hook = |hook: Node<'a>| site.sdk.hooks.get(hook.name()).is_some_and(|it| it == method::LISTEN);
    let listens = survey.handlers.iter().any(|handler| handler.node.children_of(Kind::Fn).any(is_listen_hook));
    let on_sink = site.node.chain().any(|it| it.name().contains("sink"));
    let message = format!("`{}` pushes a change, but the server does not answer `{}`", site.name, method::LISTEN);
    (!listens && !on_sink).then(|| methods::unsubscribed(survey, site.node, message, report))?
}

/// The running service retries after `input_required`; its bare peer does not.
fn single_round<'r, 'a>(
    survey: &Survey<'a>,
    site: &SdkSite<'a>,
    report: &'r mut Report<'_, 'a>,
) -> Option<&'r mut Finding> {
    let receiver = site.node.receiver()?;
    let is_peer = match survey.program.type_of(receiver) {
        Some(ty) => matches!(ty.name(), "Peer" | "ServerSink"),
        None => survey.program.origin(receiver).called_name() == "peer",
    };
    let is_modern = survey.client.as_ref().is_some_and(|client| client.speaks_modern());
    let message = format!("`{}` on the bare peer fails when the server answers `input_required`", site.name);
    (is_peer && is_modern).then(|| report.add(&site.rule.name, site.node, Some(Side::Client), message))
}
