//! Tells a value that one run of a handler made for itself from one that outlives the run.

use super::allowed::ALLOWED;
use crate::rust::{Flag, Kind, Node, Program, Ty};

/// Variables are followed to their values this often.
const FUEL: u32 = 16;
/// Methods that lead from a handle to what it shares.
const UNLOCKING: [&str; 8] =
    ["lock", "try_lock", "blocking_lock", "write", "try_write", "blocking_write", "borrow_mut", "as_mut"];
const OWNED_TYPES: [&str; 12] = [
    "String",
    "Vec",
    "VecDeque",
    "HashMap",
    "HashSet",
    "BTreeMap",
    "BTreeSet",
    "IndexMap",
    "PathBuf",
    "Map",
    "Value",
    "JsonObject",
];

/// Whether a change to the place is gone when the run ends.
pub fn is_own<'a>(program: &'a Program, place: Node<'a>) -> bool {
    // A clone may be a second handle. One that is changed through `mut` is not.
    let copies =
        |step: Node<'a>| step.is(Kind::MethodCall) && ALLOWED.owning.has_method(step) && step.name() != "clone";
    for step in place.chain() {
        if copies(step) {
            return !step.chain().any(|earlier| earlier.name().ends_with("_mut"));
        }
        if step.is(Kind::MethodCall) && UNLOCKING.contains(&step.name()) {
            return false;
        }
    }
    let variable = place.chain().last().and_then(|start| program.resolve_to(start, Kind::Bind));
    variable.is_some_and(|variable| is_declared_mut(variable) && holds_own_value(program, variable, FUEL))
}

pub fn is_declared_mut(variable: Node<'_>) -> bool {
    variable.file.source.text[..variable.focus().start].trim_end().ends_with("mut")
}

fn holds_own_value<'a>(program: &'a Program, variable: Node<'a>, fuel: u32) -> bool {
    let Some(binder) = variable.ancestors().find(|node| !node.has(Flag::Pattern)) else { return false };
    let value = match binder.kind() {
        Kind::Param if variable.name() == "self" || binder.child(Kind::Type).is_some() => {
            return !is_borrowed(binder.text());
        }
        // A closure's parameter, as in `arguments.and_then(|mut map| ..)`.
        Kind::Param => binder.parent().and_then(Node::as_argument).and_then(|(call, _)| call.receiver()),
        Kind::Arm => binder.parent().and_then(Node::first),
        Kind::Let => binder.initializer(),
        Kind::LetCond => binder.last(),
        _ => None,
    };
    fuel > 0 && value.is_some_and(|value| is_fresh(program, value, fuel - 1))
}

fn is_fresh<'a>(program: &'a Program, value: Node<'a>, fuel: u32) -> bool {
    if let Some(callee) = value.is_call().then(|| program.callee(value)).flatten() {
        let returned = callee.child(Kind::Returns).filter(|returns| !is_borrowed(returns.text()));
        let is_data = |ty: Ty<'a>| OWNED_TYPES.contains(&ty.name());
        return returned.is_some() && program.type_of(value).is_some_and(is_data);
    }
    match value.kind() {
        Kind::Str | Kind::Int | Kind::Bool | Kind::Char | Kind::Array | Kind::Macro | Kind::Record => true,
        Kind::Call => value.first().is_some_and(|path| {
            let owner = path.name().rsplit("::").nth(1).unwrap_or_default();
            OWNED_TYPES.contains(&owner) || matches!(path.short_name(), "default" | "read_to_string" | "from_str")
        }),
        Kind::MethodCall if ALLOWED.owning.has_method(value) => !value.chain().any(|it| it.name().ends_with("_mut")),
        Kind::MethodCall
            if !["unwrap", "expect", "ok", "map_err", "take"].iter().any(|it| value.name().starts_with(it)) =>
        {
            false
        }
        Kind::MethodCall | Kind::Try | Kind::Await | Kind::Field => {
            value.first().is_some_and(|inner| is_fresh(program, inner, fuel))
        }
        Kind::Path => program.resolve_to(value, Kind::Bind).is_some_and(|it| holds_own_value(program, it, fuel)),
        _ => false,
    }
}

fn is_borrowed(written_type: &str) -> bool {
    ["&", "Guard", "RefMut"].iter().any(|mark| written_type.contains(mark))
}
