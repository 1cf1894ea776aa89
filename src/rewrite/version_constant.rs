//! Hoists the copies of a revision's date into one constant. The date itself never changes.

use quote::{format_ident, quote};

use super::module::{modules_around, path_to};
use super::patch::Patch;
use super::{Decline, node_at, offer_each};
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::protocol::revision;
use crate::rust::{Flag, Kind, Node, Program};
use crate::survey::Survey;

const RULE: &str = "hardcoded-protocol-version";

pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    let program = survey.program;
    let in_code =
        |node: Node<'_>| node.is(Kind::Str) && node.function().is_some() && node.enclosing(Kind::Const).is_none();
    let reported =
        findings.iter().filter(|it| it.rule.name == RULE).filter_map(|it| node_at(program, survey.krate, &it.location));
    let copies: Vec<Node<'_>> = reported.filter(|node| in_code(*node) && is_replaceable(*node)).collect();
    offer_each(survey, RULE, findings, |_, date| in_code(date).then(|| fix(survey, date, &copies)));
}

fn fix<'a>(survey: &Survey<'a>, date: Node<'a>, copies: &[Node<'a>]) -> Result<Remedy, Decline> {
    let program = survey.program;
    if !is_replaceable(date) {
        return Err(Decline::at(date, "a constant cannot stand inside a longer string, or in this macro"));
    }
    let mut patch = Patch::default();
    let (host, name) = match existing(survey, date) {
        Some(found) => found,
        None => define(program, &mut patch, date, copies)?,
    };
    patch.replace(date, &path_to(program, host, &name, date));
    Ok(patch.finish(format!("Name the revision {} once", date.name()), Safety::Safe))
}

fn is_replaceable(date: Node<'_>) -> bool {
    let in_macro = date.ancestors().find(|it| it.is(Kind::Macro));
    date.text() == format!("\"{}\"", date.name())
        && date.enclosing(Kind::Str).is_none()
        && date.enclosing(Kind::Attr).is_none()
        && in_macro.is_none_or(|it| matches!(it.name(), "json" | "object" | "matches") || date.parent() != Some(it))
}

/// A constant for this revision that is always compiled and is in reach, and the module that holds it.
fn existing<'a>(survey: &Survey<'a>, date: Node<'a>) -> Option<(Node<'a>, String)> {
    let is_it = |item: &Node<'a>| {
        let text = item.text();
        item.initializer().is_some_and(|value| value.text() == date.text())
            && item.child(Kind::Attr).is_none()
            && !item.has(Flag::Test)
            && text[..text.find(':').unwrap_or_default()].contains("const ")
            && crate::survey::name_has(item.name(), &["protocol", "mcp", "revision", "legacy"])
    };
    let mut around = modules_around(survey.program, date).into_iter();
    around.find_map(|module| Some((module, module.children_of(Kind::Const).find(is_it)?.name().to_owned())))
}

/// Every copy's fix makes this same edit, so the constant is defined once however many are fixed.
fn define<'a>(
    program: &'a Program,
    patch: &mut Patch,
    date: Node<'a>,
    copies: &[Node<'a>],
) -> Result<(Node<'a>, String), Decline> {
    let own = modules_around(program, date);
    let alike = copies.iter().filter(|copy| copy.name() == date.name()).map(|copy| modules_around(program, *copy));
    let alike: Vec<Vec<Node<'a>>> = alike.filter(|around| around.last() == own.last()).collect();
    let host = own.iter().copied().find(|module| alike.iter().all(|around| around.contains(module)));
    let host = host.ok_or_else(|| Decline::at(date, "no module holds all the copies of this date"))?;

    let is_alone = copies
        .iter()
        .all(|copy| revision::is_legacy(copy.name()) != revision::is_legacy(date.name()) || copy.name() == date.name());
    let plain = if revision::is_legacy(date.name()) { "LEGACY_PROTOCOL_VERSION" } else { "PROTOCOL_VERSION" };
    let dated = format!("REVISION_{}", date.name().replace('-', "_"));
    let is_free = |name: &&str| program.files_mentioning(program.crate_of(date.file), name).next().is_none();
    let name = is_alone.then_some(plain).into_iter().chain([dated.as_str()]).find(is_free);
    let name = name.ok_or_else(|| Decline::at(date, "no name is free for the constant"))?;

    let (identifier, value) = (format_ident!("{name}"), date.name());
    let item = format!("{}: &str = {};", quote!(const #identifier), quote!(#value));
    let is_heading =
        |it: &Node<'a>| matches!(it.kind(), Kind::Attr | Kind::Use) || (it.is(Kind::Mod) && !it.has(Flag::Inline));
    match (host.children().find(|it| !is_heading(it)), host.last()) {
        (Some(first), _) => patch.lines_before(first, &format!("{item}\n")),
        (None, Some(last)) => patch.lines_after(last, &format!("\n{item}")),
        (None, None) => return Err(Decline::at(date, "there is no place for the constant")),
    }
    Ok((host, name.to_owned()))
}
