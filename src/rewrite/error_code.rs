//! Replaces a retired error code with the one that took its place.

use proc_macro2::Literal;

use super::patch::{Patch, literal};
use super::{Decline, is_exported, offer_each};
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::protocol::code;
use crate::rust::{Flag, Kind, Node, Program};
use crate::survey::Survey;

const RULE: &str = "retired-error-code";

pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    let program = survey.program;
    let reported = findings.iter().filter(|it| it.rule.name == RULE && !it.fallback);
    let reported: Vec<Node<'_>> =
        reported.filter_map(|it| super::node_at(program, survey.krate, &it.location)).collect();
    offer_each(survey, RULE, findings, |finding, site| {
        // Where an SDK chooses the number, upgrading it is the cure.
        let retired = finding.subject.as_deref()?.parse().ok()?;
        Some(fix(program, site, retired, &reported))
    });
}

fn fix<'a>(program: &'a Program, site: Node<'a>, retired: i64, reported: &[Node<'a>]) -> Result<Remedy, Decline> {
    let current = code::replacement(retired)
        .ok_or_else(|| Decline::new("an `input_required` result replaces this code, not another number"))?;
    let number = if site.is(Kind::Int) { site } else { definition(program, site, current, reported)? };
    let suffix = number.text().find(['i', 'u']).map_or("", |at| &number.text()[at..]);
    let mut patch = Patch::default();
    patch.replace(number, &format!("-{}{suffix}", literal(Literal::i64_unsuffixed(-current))));
    Ok(patch.finish(format!("Answer {current} in place of {retired}"), Safety::Safe))
}

/// The number behind a constant or a variant, if it can change for all that use it.
fn definition<'a>(
    program: &'a Program,
    site: Node<'a>,
    current: i64,
    reported: &[Node<'a>],
) -> Result<Node<'a>, Decline> {
    let item = program.resolve(site).and_then(|def| def.local());
    let number = item.and_then(|item| item.subtree().find(|node| node.is(Kind::Int)));
    let (item, number) =
        item.zip(number).ok_or_else(|| Decline::at(site, "the number behind this name was not found"))?;
    let mut siblings = item.parent().into_iter().flat_map(|owner| owner.children_of(Kind::Variant));
    if siblings.any(|variant| variant.last().is_some_and(|value| value.name() == current.to_string())) {
        return Err(Decline::at(item, format!("another variant is {current} already; use that one")));
    }
    let files =
        program.files_mentioning(program.crate_of(item.file), item.name()).filter(|file| !program.is_test_file(file));
    let paths = files
        .filter_map(|file| file.root())
        .flat_map(Node::subtree)
        .filter(|it| it.is(Kind::Path) && !it.has(Flag::Test));
    let mut uses = paths
        .filter(|it| it.short_name() == item.name() && it.function().is_some() && it.enclosing(Kind::Use).is_none());
    match uses.find(|path| !reported.contains(path) && (item.is(Kind::Const) || !path.has(Flag::Pattern))) {
        Some(other) => {
            Err(Decline::at(other, format!("`{}` is also used here, where the old number may be meant", item.name())))
        }
        None if is_exported(program, item) => Err(Decline::at(item, "the library's users may rely on this number")),
        None => Ok(number),
    }
}
