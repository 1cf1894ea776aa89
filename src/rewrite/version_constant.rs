//! Hoists the copies of a revision's date into one constant. The date itself never changes.

use std::collections::{HashMap, HashSet};

use quote::{format_ident, quote};

use super::module::{modules_around, path_to};
use super::patch::Patch;
use super::{Decline, node_at, offer_each};
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::protocol::revision;
use crate::rust::{Flag, Kind, Node, Program};
use crate::survey::Survey;

const RULE: &str = "hardcoded-protocol-version";

pub fn attach<'a>(survey: &Survey<'a>, findings: &mut [Finding]) {
    let program = survey.program;
    let in_code =
        |node: Node<'_>| node.is(Kind::Str) && node.function().is_some() && node.enclosing(Kind::Const).is_none();
    let reported =
        findings.iter().filter(|it| it.rule.name == RULE).filter_map(|it| node_at(program, survey.krate, &it.location));
    let copies = reported.filter(|node| in_code(*node) && is_replaceable(*node));
    let mut seen = HashSet::new();
    // Copies of one date in one module share their constant, so the first stands for the rest.
    let copies: Vec<Node<'_>> = copies.filter(|copy| seen.insert(group(*copy))).collect();
    let mut defined = HashMap::new();
    let mut constant_for = |date: Node<'a>| {
        existing(survey, date).map(Ok).unwrap_or_else(|| {
            let target = (modules_around(program, date).pop(), date.name());
            defined.entry(target).or_insert_with(|| define(program, date, &copies)).clone()
        })
    };
    let constants: HashMap<_, _> = copies.iter().map(|copy| (group(*copy), constant_for(*copy))).collect();
    offer_each(survey, RULE, findings, |_, date| {
        let reason = "a constant cannot stand inside a longer string, or in this macro";
        let constant = constants.get(&group(date)).filter(|_| is_replaceable(date)).cloned();
        let constant = constant.unwrap_or_else(|| Err(Decline::at(date, reason)));
        in_code(date).then(|| constant.map(|constant| fix(program, date, &constant)))
    });
}

#[derive(Clone)]
struct Constant<'a> {
    host: Node<'a>,
    name: String,
    /// The item that it goes beside, if it is new.
    neighbour: Option<Node<'a>>,
}

fn group(date: Node<'_>) -> (Option<Node<'_>>, &str) {
    (date.ancestors().find(|it| it.is_module()), date.name())
}

fn fix<'a>(program: &'a Program, date: Node<'a>, constant: &Constant<'a>) -> Remedy {
    let mut patch = Patch::default();
    // Every copy's fix makes this same edit, so the constant is defined once however many are fixed.
    if let Some(neighbour) = constant.neighbour {
        let (identifier, value) = (format_ident!("{}", constant.name), date.name());
        let item = format!("{}: &str = {};", quote!(const #identifier), quote!(#value));
        if is_heading(&neighbour) {
            patch.lines_after(neighbour, &format!("\n{item}"));
        } else {
            patch.lines_before(neighbour, &format!("{item}\n"));
        }
    }
    patch.replace(date, &path_to(program, constant.host, &constant.name, date));
    patch.finish(format!("Name the revision {} once", date.name()), Safety::Safe)
}

fn is_replaceable(date: Node<'_>) -> bool {
    let in_macro = date.ancestors().find(|it| it.is(Kind::Macro));
    date.text() == format!("\"{}\"", date.name())
        && date.enclosing(Kind::Str).is_none()
        && date.enclosing(Kind::Attr).is_none()
        && in_macro.is_none_or(|it| matches!(it.name(), "json" | "object" | "matches") || date.parent() != Some(it))
}

/// A constant for this revision that is always compiled and is in reach.
fn existing<'a>(survey: &Survey<'a>, date: Node<'a>) -> Option<Constant<'a>> {
    let is_it = |item: &Node<'a>| {
        let text = item.text();
        item.initializer().is_some_and(|value| value.text() == date.text())
            && item.child(Kind::Attr).is_none()
            && !item.has(Flag::Test)
            && text[..text.find(':').unwrap_or_default()].contains("const ")
            && crate::survey::name_has(item.name(), &["protocol", "mcp", "revision", "legacy"])
    };
    let mut around = modules_around(survey.program, date).into_iter();
    around.find_map(|host| {
        let name = host.children_of(Kind::Const).find(is_it)?.name().to_owned();
        Some(Constant { host, name, neighbour: None })
    })
}

fn define<'a>(program: &'a Program, date: Node<'a>, copies: &[Node<'a>]) -> Result<Constant<'a>, Decline> {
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

    let neighbour = host.children().find(|it| !is_heading(it)).or_else(|| host.last());
    let neighbour = neighbour.ok_or_else(|| Decline::at(date, "there is no place for the constant"))?;
    Ok(Constant { host, name: name.to_owned(), neighbour: Some(neighbour) })
}

fn is_heading(item: &Node<'_>) -> bool {
    matches!(item.kind(), Kind::Attr | Kind::Use) || (item.is(Kind::Mod) && !item.has(Flag::Inline))
}
