//! Adds the cache hints that are right for any server, 0 and `private`, to hand-rolled results.

use proc_macro2::TokenStream;
use quote::quote;

use super::patch::{Patch, literal};
use super::{Decline, is_exported, offer_each};
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::protocol::{meta, method};
use crate::rust::{Flag, Kind, Node, Program};
use crate::survey::{Action, Survey};

const SCOPE: &str = "private";
/// Calls between a dispatcher's branch and the literal of its result.
const DEPTH: usize = 3;

pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    if survey.server.as_ref().is_none_or(|server| !server.by_hand) {
        return;
    }
    offer_each(survey, "missing-cache-hints", findings, |finding, _| Some(fix(survey, finding)));
}

fn fix(survey: &Survey<'_>, finding: &Finding) -> Result<Remedy, Decline> {
    let mut patch = Patch::default();
    let methods =
        method::CACHEABLE.into_iter().filter(|it| finding.subject.as_deref().is_none_or(|subject| subject == *it));
    for site in methods.flat_map(|method| survey.sites_of(method, Action::Dispatches)) {
        let code = site.branch.into_iter().flat_map(|branch| survey.program.reached_nodes(branch, DEPTH));
        let results: Vec<Node<'_>> = code.filter(|node| is_result(*node, &site.method)).collect();
        if results.is_empty() {
            return Err(Decline::at(
                site.node,
                format!("the literal that holds the result of `{}` was not found", site.method),
            ));
        }
        results.into_iter().try_for_each(|result| add_hints(survey.program, &mut patch, result))?;
    }
    Ok(patch.finish("Add cache hints", Safety::Safe))
}

/// A literal with the method's own key, and nothing that such a result does not have.
fn is_result(node: Node<'_>, method: &str) -> bool {
    let key = match method {
        method::DISCOVER => meta::SUPPORTED_VERSIONS,
        method::TEMPLATES_LIST => "resourceTemplates",
        method::RESOURCES_READ => "contents",
        list => list.trim_end_matches("/list"),
    };
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let belongs = |entry: Node<'_>| {
        let others = [key, "nextCursor", "_meta", meta::RESULT_TYPE, meta::TTL_MS, meta::CACHE_SCOPE];
        method == method::DISCOVER || others.into_iter().any(|known| plain(known) == plain(entry.name()))
    };
    let is_code = !node.has(Flag::Pattern) && node.enclosing(Kind::Str).is_none();
    let is_payload = || node.ancestors().any(|it| it.is(Kind::Entry) && it.name() != "result");
    matches!(node.kind(), Kind::Object | Kind::Record)
        && node.children_of(Kind::Entry).any(|entry| plain(entry.name()) == plain(key))
        && node.children_of(Kind::Entry).all(belongs)
        && node.entry("tools").and_then(Node::last).is_none_or(|tools| !tools.is(Kind::Object))
        && is_code
        && !is_payload()
}

fn add_hints<'a>(program: &'a Program, patch: &mut Patch, result: Node<'a>) -> Result<(), Decline> {
    if result.is(Kind::Record) {
        return add_fields(program, patch, result);
    }
    let hints = [(meta::TTL_MS, "0".to_owned()), (meta::CACHE_SCOPE, literal(SCOPE))];
    for (key, value) in hints.into_iter().filter(|(key, _)| result.entry(key).is_none()) {
        patch.append(result, &format!("{}: {value}", literal(key)));
    }
    Ok(())
}

/// Every literal of the struct must then set them.
fn add_fields<'a>(program: &'a Program, patch: &mut Patch, result: Node<'a>) -> Result<(), Decline> {
    let krate = program.crate_of(result.file);
    let item = program
        .resolve_to(result, Kind::Struct)
        .filter(|it| it.derives("Serialize") && program.crate_of(it.file).id == krate.id);
    let item =
        item.ok_or_else(|| Decline::at(result, "this is not a struct of the crate's own that derives `Serialize`"))?;
    if is_exported(program, item) {
        return Err(Decline::at(item, "new fields would break the library's users who build this struct"));
    }
    let files = || program.files_mentioning(krate, item.name());
    let records = files().filter_map(|file| file.root()).flat_map(Node::subtree).filter(|it| it.is(Kind::Record));
    let records: Vec<Node<'a>> = records.filter(|it| program.resolve_to(*it, Kind::Struct) == Some(item)).collect();
    // Tests and macros are not in the tree, but they are in the text.
    let opening = format!("{} {{", item.name());
    let is_literal = |before: &str| !["struct", "impl", "for", "->"].iter().any(|it| before.trim_end().ends_with(it));
    let count = |text: &str| text.match_indices(&opening).filter(|(at, _)| is_literal(&text[..*at])).count();
    let in_text: usize = files().map(|file| count(&file.source.text)).sum();
    let is_taken = ["ttl_ms", "cache_scope"].iter().any(|name| item.children().any(|field| field.name() == *name));
    if is_taken
        || records.iter().any(|it| it.has(Flag::Pattern))
        || in_text > records.iter().filter(|it| it.name() != "Self").count()
    {
        return Err(Decline::at(item, "this struct is also built or taken apart where new fields cannot be added"));
    }

    let visibility = item.child(Kind::FieldDef).map_or_else(String::new, visibility);
    let is_camel = item.serde_option("rename_all").is_some_and(|style| style.name() == "camelCase");
    let fields = [
        ("ttl_ms", meta::TTL_MS, "u64", "0".to_owned()),
        ("cache_scope", meta::CACHE_SCOPE, "String", format!("{}.to_owned()", literal(SCOPE))),
    ];
    for (name, key, ty, value) in fields {
        // A legacy peer's result lacks them.
        let options = [
            (!is_camel).then(|| format!("rename = {}", literal(key))),
            item.derives("Deserialize").then(|| "default".to_owned()),
        ];
        let options = options.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let attribute = if options.is_empty() { options } else { format!("#[serde({options})]\n") };
        patch.append(item, &format!("{attribute}{visibility}{name}: {ty}"));
        records.iter().for_each(|record| patch.append(*record, &format!("{name}: {value}")));
    }
    Ok(())
}

/// Such as `pub(crate) `.
fn visibility(field: Node<'_>) -> String {
    let start = field.children_of(Kind::Attr).last().map_or(field.range().start, |attribute| attribute.range().end);
    let written: TokenStream = field.file.source.text[start..field.focus().start].parse().unwrap_or_default();
    let written = syn::parse2::<syn::Visibility>(written).ok().filter(|_| field.has(Flag::Public));
    written.map(|it| format!("{} ", quote!(#it)).replace("pub (", "pub(")).unwrap_or_default()
}
