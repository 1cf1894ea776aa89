//! `invalid-meta-key`: the naming rules of `_meta` keys and extension identifiers.

use super::capabilities::declared;
use super::{Fault, Report, Server};
use crate::capture::{Json, Step, mask};

const OFFICIAL_PREFIX: &str = "io.modelcontextprotocol";
/// The lists in a result whose items have a `_meta` of their own.
const LISTS: [&str; 6] = ["tools", "prompts", "resources", "resourceTemplates", "content", "contents"];

pub fn check(step: &Step, _: &Server, report: &mut Report) {
    let lists = step
        .message
        .result()
        .into_iter()
        .flat_map(Json::children)
        .filter(|own| own.is_array() && LISTS.contains(&&*own.key()));
    let in_items = lists.flat_map(Json::children).filter_map(|item| item.get("_meta"));
    let keys =
        step.message.meta_object().into_iter().chain(in_items).filter(|own| own.is_object()).flat_map(Json::children);
    let extensions = declared(step)
        .and_then(|own| own.get("extensions"))
        .filter(|own| own.is_object())
        .into_iter()
        .flat_map(Json::children);
    for (member, is_extension) in keys.map(|key| (key, false)).chain(extensions.map(|extension| (extension, true))) {
        let key = member.key();
        let fault = |flaw| {
            let (what, key) = (if is_extension { "extension identifier" } else { "`_meta` key" }, mask::label(&key));
            let spot = member.spot().shown_as(format!("\"{key}\": {}", mask::HIDDEN));
            Fault::of(step, "invalid-meta-key", format!("the {what} `{key}` {flaw}"), spot)
        };
        let (prefix, name) = key.split_once('/').map_or((None, &*key), |(prefix, name)| (Some(prefix), name));
        match prefix {
            _ if !name.is_empty() && !is_word(name, b"-_.") => {
                report.add(fault("has a name that is not letters and digits with `-`, `_` or `.` between"));
            }
            Some(OFFICIAL_PREFIX) => {}
            Some(prefix) if !prefix.split('.').all(is_label) => {
                report.add(fault("has a prefix that is not labels separated by dots"))
            }
            Some(prefix) if matches!(prefix.split('.').nth(1), Some("mcp" | "modelcontextprotocol")) => {
                report.add(fault("has a prefix that is reserved for MCP").only_a_warning());
            }
            None if is_extension => report.add(fault("has no prefix")),
            _ => {}
        }
    }
}

fn is_label(label: &str) -> bool {
    label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, b"-")
}

fn is_word(word: &str, inner: &[u8]) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(is_end)
        && word.ends_with(is_end)
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || inner.contains(&byte))
}
