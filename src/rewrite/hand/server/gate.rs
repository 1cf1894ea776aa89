//! Lets modern requests past the checks that the handshake has happened.
//!
//! Whatever the handshake's own code assigns is state. Each test of it outside that code must pass for a modern
//! request. In `initialize`, which also answers discovery, it must look as if there had been no handshake yet.

use proc_macro2::TokenStream;

use super::handshake::Handshake;
use super::wire::Wire;
use crate::rewrite::Decline;
use crate::rewrite::hand::flow::arguments_for;
use crate::rewrite::patch::Patch;
use crate::rust::{Flag, Kind, Node, Program};

/// Methods that give access to the same value.
const ACCESSORS: [&str; 12] =
    ["load", "get", "lock", "read", "write", "borrow", "borrow_mut", "unwrap", "expect", "clone", "as_ref", "as_deref"];
/// Calls between a request's handler and its check.
const HELPERS: usize = 3;
/// Bodies of an arm that only lets a request pass.
const PASSES: [&str; 4] = ["{}", "()", "Ok(())", "None"];
const SETTERS: [&str; 4] = ["store", "set", "replace", "swap"];

#[derive(Default)]
pub struct Gates<'a> {
    /// Each condition, and the value that it must have for a modern request.
    tests: Vec<(Node<'a>, bool)>,
    /// Statements that modern requests skip: checks, and the writes of `initialize`.
    skipped: Vec<Node<'a>>,
    /// Conditions of `initialize` that set the flag and tell whether it was set.
    swaps: Vec<Node<'a>>,
    /// Each `match` on the state, and the arm that lets a request pass.
    matches: Vec<(Node<'a>, Node<'a>)>,
}

/// A place that holds the state: a field, a variable, or a function that returns it.
#[derive(Clone, Copy, PartialEq)]
enum Holder<'a> {
    Field(&'a str),
    Item(Node<'a>),
}

struct State<'a> {
    program: &'a Program,
    /// Each with its value after the handshake, if it is a `bool`.
    holders: Vec<(Holder<'a>, bool)>,
    /// The variants that the handshake assigns.
    assigned: Vec<&'a str>,
}

pub fn find<'a>(program: &'a Program, handshake: &Handshake<'a>, wire: &Wire<'a>) -> Result<Gates<'a>, Decline> {
    let within = |parts: &[Node<'a>], node| parts.iter().any(|part| part.contains(node));
    let mut state = State { program, holders: Vec::new(), assigned: Vec::new() };
    let mut gates = Gates::default();
    let mut writes = Vec::new();
    for node in handshake.own.iter().flat_map(|part| part.subtree()) {
        let Some((place, value)) = assignment(node) else { continue };
        if state.hold(place, value.name() != "false", wire) {
            state.assigned.extend(value.subtree().map(Node::short_name));
            writes.extend(within(&handshake.opening, node).then_some(node.chain_end()));
        }
    }
    let mut next = 0;
    while let Some(&(holder, after)) = state.holders.get(next) {
        let reads: Vec<Node<'a>> =
            wire.served.iter().copied().filter(|node| state.holder_of(*node) == Some(holder)).collect();
        for read in reads {
            let Some((value, after)) = state.value_of(read, after) else { continue };
            let is_opening = within(&handshake.opening, read);
            match condition_around(value) {
                _ if !is_opening && within(&handshake.own, read) => {}
                Some(owner) if !is_opening && encloses_handshake(owner, handshake) => {
                    return Err(Decline::at(
                        read,
                        "`initialize` is served only in one state, and discovery is made from it",
                    ));
                }
                Some(_) => gates.tests.push((value, after != is_opening)),
                None if state.follow(value, after) || is_opening => {}
                None => {
                    let is_apart = |check: &Node<'a>| !handshake.branches.iter().any(|it| check.contains(*it));
                    let statement = state.check_around(value, after).filter(is_apart);
                    let choice = state.match_around(value, after).filter(|(choice, _)| is_apart(choice));
                    if statement.is_none() && choice.is_none() {
                        return Err(relies_on_handshake(read));
                    }
                    gates.skipped.extend(statement);
                    gates.matches.extend(choice);
                }
            }
        }
        next += 1;
    }
    let is_swap = |write: Node<'a>| {
        matches!(write.name(), "swap" | "replace")
            && write.arguments().next().is_some_and(|value| value.name() == "true")
            && condition_around(write).is_some()
    };
    if gates.sites().next().is_none() && !writes.iter().any(|write| is_swap(*write)) {
        return Ok(gates);
    }
    for write in writes {
        match discarding(write) {
            Some(statement) => gates.skipped.push(statement),
            None if is_swap(write) => gates.swaps.push(write),
            None => return Err(Decline::at(write, "discovery would have to skip this, and its value is used")),
        }
    }
    Ok(gates)
}

pub fn relies_on_handshake(read: Node<'_>) -> Decline {
    Decline::at(read, "this relies on what the handshake stored, and a modern client sends no handshake")
}

impl<'a> Gates<'a> {
    pub fn sites(&self) -> impl Iterator<Item = Node<'a>> {
        let tests = self.tests.iter().map(|(test, _)| *test).chain(self.matches.iter().map(|(choice, _)| *choice));
        tests.chain(self.skipped.iter().chain(&self.swaps).copied())
    }

    /// Whether a check is opened in the node's function, or in one that the node calls.
    pub fn cover(&self, program: &'a Program, node: Node<'a>) -> bool {
        let called = program.reach(node, HELPERS);
        self.sites().any(|site| site.function() == node.function() || called.iter().any(|it| it.contains(site)))
    }

    pub fn open(&self, patch: &mut Patch, module: &str) {
        for &(test, wanted) in &self.tests {
            let (operator, not) = if wanted { ("||", "") } else { ("&&", "!") };
            let binds_tighter = test.parent().is_some_and(|it| it.is(Kind::Binary) && it.name() != operator);
            let (open, close) = if binds_tighter { ("(", ")") } else { ("", "") };
            patch.wrap(test, open, &format!(" {operator} {not}{module}::is_modern(){close}"));
        }
        for &swap in &self.swaps {
            let (open, close) = if swap.parent().is_some_and(|it| it.is(Kind::If)) { ("", "") } else { ("(", ")") };
            patch.wrap(swap, &format!("{open}!{module}::is_modern() && "), close);
        }
        for &(choice, arm) in &self.matches {
            let Some((first, body)) = choice.child(Kind::Arm).zip(arm.last()) else { continue };
            let comma = if body.is(Kind::Block) { "" } else { "," };
            patch.lines_before(first, &format!("_ if {module}::is_modern() => {}{comma}", code_of(body)));
        }
        for &statement in &self.skipped {
            patch.wrap(statement, &format!("if !{module}::is_modern() {{\n    "), "\n}");
        }
    }
}

impl<'a> State<'a> {
    fn add(&mut self, holder: Holder<'a>, after: bool) {
        if self.holders.iter().all(|(known, _)| *known != holder) {
            self.holders.push((holder, after));
        }
    }

    /// Notes the place as state, unless it is gone when the request has been answered.
    fn hold(&mut self, place: Node<'a>, after: bool, wire: &Wire<'a>) -> bool {
        let Some(root) = place.chain().last().and_then(|root| self.program.resolve(root)?.local()) else {
            return false;
        };
        let owner = root.parent().filter(|_| root.is(Kind::Bind));
        let is_before_loop =
            |local: Node<'a>| wire.loops.iter().any(|it| it.function() == local.function() && !it.contains(local));
        let local = owner.filter(|owner| owner.is(Kind::Let) && !is_before_loop(*owner));
        let guarded = local
            .and_then(Node::initializer)
            .filter(|value| value.chain().any(|it| matches!(it.name(), "lock" | "write" | "borrow_mut" | "&mut")));
        if (local.is_some() && guarded.is_none()) || place.is(Kind::Index) {
            return false;
        }
        if let Some(field) = place.chain().find(|node| node.is(Kind::Field)) {
            self.add(Holder::Field(field.name()), after);
        } else if !self.holders.contains(&(Holder::Item(root), after)) {
            self.add(Holder::Item(root), after);
            let passed = owner.filter(|owner| owner.is(Kind::Param)).map(|it| arguments_for(self.program, it));
            for earlier in passed.into_iter().flatten().chain(guarded) {
                self.hold(earlier, after, wire);
            }
        }
        true
    }

    fn holder_of(&self, node: Node<'a>) -> Option<Holder<'a>> {
        let is_named =
            |name| self.holders.iter().any(|(holder, _)| matches!(holder, Holder::Item(it) if it.name() == name));
        match node.kind() {
            Kind::Field => Some(Holder::Field(node.name())),
            Kind::Path if is_named(node.short_name()) => {
                self.program.resolve(node)?.local().filter(|it| !it.is(Kind::Fn)).map(Holder::Item)
            }
            _ if node.is_call() && is_named(node.called_name()) => {
                self.program.possible_callees(node).first().copied().map(Holder::Item)
            }
            _ => None,
        }
    }

    /// The largest expression that only tests or passes on what was read, and its value after the handshake.
    /// `None` if it is a write, or a test of something else.
    fn value_of(&self, read: Node<'a>, mut after: bool) -> Option<(Node<'a>, bool)> {
        let mut value = read;
        while let Some(parent) = value.parent() {
            let is_first = parent.first() == Some(value);
            match (parent.kind(), parent.name()) {
                _ if is_first && assignment(parent).is_some() => return None,
                (Kind::Unary, "!") | (Kind::MethodCall, "is_none" | "is_empty") if is_first => after = !after,
                (Kind::Unary, "*" | "&" | "&mut") | (Kind::Await, _) | (Kind::MethodCall, "is_some") if is_first => {}
                (Kind::MethodCall, name) if is_first && ACCESSORS.contains(&name) => {}
                (Kind::Binary, operator @ ("==" | "!=")) => {
                    let other = parent.children().find(|side| *side != value)?;
                    let Some(is_equal) = self.equals(other, after) else { break };
                    after = is_equal? == (operator == "==");
                }
                (Kind::Macro, "matches") => {
                    let Some(is_match) = self.equals(parent.last()?.first()?, after) else { break };
                    after = is_match?;
                }
                _ => break,
            }
            value = parent;
        }
        Some((value, after))
    }

    /// Whether the state equals or matches `other` after the handshake. The inner `None` is a later stage, such as
    /// shutting down; the outer is a value that says nothing of the handshake.
    fn equals(&self, other: Node<'a>, after: bool) -> Option<Option<bool>> {
        if other.is(Kind::Bool) {
            return Some(Some((other.name() == "true") == after));
        }
        let mut paths = other.subtree().filter(|it| matches!(it.kind(), Kind::Path | Kind::Record));
        if paths
            .clone()
            .any(|path| path.short_name().starts_with(char::is_uppercase) && self.assigned.contains(&path.short_name()))
        {
            return Some(Some(true));
        }
        let path = paths.next()?;
        if path.name() == "None" {
            return Some(Some(false));
        }
        let variant = self.program.resolve_to(path, Kind::Variant)?;
        Some((variant.parent()?.child(Kind::Variant) == Some(variant)).then_some(false))
    }

    /// Whether the pattern matches the state after the handshake, if that is known.
    fn fits(&self, pattern: Node<'a>, after: bool) -> Option<bool> {
        if pattern.is(Kind::Wild) { Some(true) } else { self.equals(pattern, after).map(|it| it == Some(true)) }
    }

    /// A statement that does nothing after the handshake: `state.ok_or(…)?;`, or `if let New = state { … }`.
    fn check_around(&self, value: Node<'a>, after: bool) -> Option<Node<'a>> {
        let parent = value.parent()?;
        if parent.is(Kind::LetCond) {
            let owner = condition_around(parent).filter(|it| it.is(Kind::If) && it.first() == Some(parent))?;
            let stands_alone =
                owner.children().count() == 2 && matches!(owner.parent()?.kind(), Kind::Stmt | Kind::Block);
            return (stands_alone && !self.equals(parent.first()?, after)??).then_some(owner);
        }
        let demands = |it: &Node<'a>| {
            it.is(Kind::MethodCall) && matches!(it.name(), "then_some" | "ok_or" | "ok_or_else" | "context")
        };
        let demand =
            value.ancestors().take_while(demands).last().filter(|it| after && it.chain().any(|it| it == value))?;
        discarding(demand.parent().filter(|it| it.is(Kind::Try))?)
    }

    /// A `match` on the value, and its arm for after the handshake, if that does nothing.
    fn match_around(&self, value: Node<'a>, after: bool) -> Option<(Node<'a>, Node<'a>)> {
        let choice = value.parent().filter(|it| it.is(Kind::Match) && it.first() == Some(value))?;
        let arm =
            choice.children_of(Kind::Arm).find(|arm| arm.first().and_then(|it| self.fits(it, after)) != Some(false))?;
        let passes = self.fits(arm.first()?, after)? && arm.child(Kind::Guard).is_none();
        (passes && PASSES.contains(&code_of(arm.last()?).as_str())).then_some((choice, arm))
    }

    /// Whether the value is only logged, or handed to another holder, which is then watched too.
    fn follow(&mut self, value: Node<'a>, after: bool) -> bool {
        // `ready || other` is as true after the handshake as `ready` is.
        let operator = if after { "||" } else { "&&" };
        let value =
            value.ancestors().take_while(|it| it.is(Kind::Binary) && it.name() == operator).last().unwrap_or(value);
        let Some(parent) = value.parent() else { return false };
        let next = match parent.kind() {
            Kind::Let => parent.first().filter(|bind| bind.is(Kind::Bind)),
            Kind::Block if parent.children().count() == 1 => parent.parent().filter(|it| it.is(Kind::Fn)),
            _ => value
                .as_argument()
                .and_then(|(call, position)| self.program.callee(call)?.parameters().nth(position)?.first()),
        };
        next.inspect(|next| self.add(Holder::Item(*next), after));
        let is_log = |it: Node<'_>| matches!(it.name(), "eprintln" | "trace" | "debug" | "info" | "warn" | "error");
        next.is_some() || value.ancestors().any(|node| node.is(Kind::Macro) && is_log(node))
    }
}

/// Without layout and comments.
fn code_of(node: Node<'_>) -> String {
    let tokens: TokenStream = node.text().parse().unwrap_or_default();
    tokens.to_string().split_whitespace().collect()
}

/// The statement that throws the value away.
fn discarding(value: Node<'_>) -> Option<Node<'_>> {
    let ignores = |it: &Node<'_>| it.is(Kind::Let) && it.first().is_some_and(|pattern| pattern.is(Kind::Wild));
    value.parent().filter(|it| it.is(Kind::Stmt) || ignores(it))
}

/// The place and the value.
fn assignment(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match node.kind() {
        Kind::Assign if node.ancestors().all(|it| !it.is(Kind::Macro)) => Some((node.first()?, node.last()?)),
        // `str::replace` takes two arguments, and changes nothing.
        Kind::MethodCall if node.name() == "replace" && node.arguments().count() == 2 => None,
        Kind::MethodCall if SETTERS.contains(&node.name()) => Some((node.first()?, node.arguments().next()?)),
        _ => None,
    }
}

/// The `if`, guard or assertion whose condition the value is a part of.
fn condition_around(value: Node<'_>) -> Option<Node<'_>> {
    let is_logic = |node: &Node<'_>| matches!(node.name(), "&&" | "||" | "()" | "!");
    let whole = value.ancestors().take_while(is_logic).last().unwrap_or(value);
    let owner = whole.parent().filter(|owner| owner.first() == Some(whole) && !whole.has(Flag::Pattern))?;
    let asserts = owner.is(Kind::Macro) && matches!(owner.name(), "ensure" | "assert");
    (asserts || matches!(owner.kind(), Kind::If | Kind::Guard)).then_some(owner)
}

/// Whether the condition decides if `initialize` is looked for at all.
fn encloses_handshake<'a>(owner: Node<'a>, handshake: &Handshake<'a>) -> bool {
    owner
        .child(Kind::Block)
        .is_some_and(|block| handshake.branches.iter().any(|branch| block != *branch && block.contains(*branch)))
}
