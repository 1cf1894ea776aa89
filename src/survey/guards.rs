//! Whether code looks at the era of a request before it acts.

use super::{Dispatcher, Survey, Usage, name_has, says};
use crate::protocol::{meta, method, revision};
use crate::rust::{Kind, Node};

impl<'a> Survey<'a> {
    /// Whether the code, or what it calls within `depth`, looks at the era of a request.
    pub fn tests_era(&self, code: Node<'a>, depth: usize) -> bool {
        self.program.reach(code, depth).into_iter().any(|scope| {
            let compares_version = |it: Node<'a>| {
                (it.is(Kind::MethodCall) && matches!(it.name(), "protocol_version" | "has_initialize"))
                    || (it.is(Kind::Path)
                        && revision::in_identifier(it.short_name()).is_some_and(|it| it == revision::MODERN))
            };
            let is_condition = |it: &Node<'a>| {
                it.is(Kind::Guard)
                    || it.parent().is_some_and(|parent| {
                        matches!(parent.kind(), Kind::If | Kind::Match) && parent.first() == Some(*it)
                    })
            };
            let names_era = |it: Node<'a>| {
                says(it, &["modern", "legacy", "stateless", "2026"])
                    || it.subtree().any(|it| it.name().split(['_', ':']).any(|part| part.eq_ignore_ascii_case("era")))
            };
            self.words_in(scope).any(|word| {
                word.text == meta::PROTOCOL_VERSION
                    || (word.text == revision::MODERN
                        && matches!(Usage::of(word.node), Usage::Compared { .. } | Usage::Matched(_)))
            }) || scope.subtree().any(compares_version)
                || scope.subtree().filter(is_condition).any(names_era)
        })
    }

    /// A dispatcher for the handshake, beside one that serves the same methods to modern clients.
    fn is_legacy_twin(&self, function: Node<'a>) -> bool {
        let is_modern = |it: &Dispatcher<'a>| it.arm(method::DISCOVER).is_some();
        self.dispatchers.iter().any(|it| it.function == function && !is_modern(it))
            && self.dispatchers.iter().any(|it| is_modern(it) && it.arm(method::TOOLS_LIST).is_some())
    }

    /// Whether the node's function, or one of its callers within `height`, looks at the era.
    pub fn is_era_aware(&self, node: Node<'a>, height: usize) -> bool {
        let Some(function) = node.function() else { return false };
        self.tests_era(function, 1)
            || self.is_legacy_twin(function)
            || name_has(&node.item_name(), &["legacy", "modern"])
            || node
                .ancestors()
                .flat_map(|it| it.attributes())
                .any(|it| it.name() == "cfg" && says(it, &["legacy", "2025", "2026"]))
            || (height > 0
                && self.program.callers(function).into_iter().take(8).any(|call| self.is_era_aware(call, height - 1)))
    }
}
