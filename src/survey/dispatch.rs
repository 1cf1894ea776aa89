//! Where a client's requests enter a server's code, by hand or through an SDK.

use std::collections::BTreeMap;

use super::{Action, MethodSite, Survey, name_has, says};
use crate::protocol::{Side, code, method};
use crate::rust::{Kind, Node, Program};

/// A hand-written function that answers requests.
#[derive(Clone, Debug)]
pub struct Dispatcher<'a> {
    pub function: Node<'a>,
    /// Its branches, refusals included, in order.
    pub arms: Vec<MethodSite<'a>>,
}

impl<'a> Dispatcher<'a> {
    /// The last branch that serves the method; an earlier one is usually a shortcut.
    pub fn arm(&self, method: &str) -> Option<&MethodSite<'a>> {
        self.arms.iter().rfind(|arm| arm.method == method && arm.action == Action::Dispatches)
    }
}

/// The code that serves one method: a dispatcher's branch, an SDK hook or a `#[tool]` function.
#[derive(Clone, Debug)]
pub struct Entrance<'a> {
    pub method: String,
    pub code: Node<'a>,
}

impl<'a> Survey<'a> {
    pub(super) fn find_dispatchers(&self) -> Vec<Dispatcher<'a>> {
        let mut by_function: BTreeMap<Node<'a>, Vec<MethodSite<'a>>> = BTreeMap::new();
        let served = self
            .methods
            .iter()
            .filter(|it| it.side == Some(Side::Server) && it.branch.is_some() && self.is_live(it.node));
        for site in served {
            site.node.function().inspect(|function| by_function.entry(*function).or_default().push(site.clone()));
        }
        let answers = |method| self.sites_of(method, Action::Dispatches).filter_map(|site| site.branch);
        // Middleware and proxies look at methods too, but only a server describes itself or lists its tools.
        let describes = |code| {
            self.program
                .reach(code, 3)
                .into_iter()
                .any(|it| says(it, &["serverinfo", "initializeresult", "supportedversions"]))
        };
        let lists_tools = |code| {
            self.program
                .reach(code, 1)
                .into_iter()
                .any(|it| it.subtree().any(|it| it.is(Kind::Entry) && it.name() == "tools"))
        };
        let has_sdk_server = self.handlers.iter().any(|handler| handler.side == Side::Server);
        let opens = || answers(method::INITIALIZE).chain(answers(method::DISCOVER));
        let is_server = opens().any(describes)
            || (!has_sdk_server && answers(method::TOOLS_LIST).any(lists_tools))
            || (!has_sdk_server
                && opens().next().is_some()
                && answers(method::TOOLS_LIST).next().is_some()
                && answers(method::TOOLS_CALL).next().is_some());
        let dispatchers = by_function.into_iter().map(|(function, arms)| Dispatcher { function, arms });
        let serves_requests = |it: &Dispatcher<'a>| {
            let serves = |method| it.arm(method).is_some();
            let describes_itself =
                [method::INITIALIZE, method::DISCOVER].into_iter().filter_map(|m| it.arm(m)?.branch).any(describes);
            describes_itself || (!has_sdk_server && method::CACHEABLE.into_iter().any(serves))
        };
        dispatchers.filter(|it| is_server && serves_requests(it)).collect()
    }

    /// The dispatcher that serves the most methods, where an absence is reported.
    pub fn main_dispatcher(&self) -> Option<&Dispatcher<'a>> {
        self.dispatchers.iter().rev().max_by_key(|dispatcher| dispatcher.arms.len())
    }

    pub(super) fn find_entrances(&self) -> Vec<Entrance<'a>> {
        let entrance = |method: &str, code| Entrance { method: method.to_owned(), code };
        let arms = self.methods.iter().filter(|it| it.action == Action::Dispatches && it.side == Some(Side::Server));
        let by_hand = arms.filter_map(|arm| Some(entrance(&arm.method, arm.branch?)));
        let servers = self.handlers.iter().filter(|handler| handler.side == Side::Server);
        let hooks = servers.flat_map(|handler| {
            handler
                .node
                .children_of(Kind::Fn)
                .filter_map(|hook| Some(entrance(handler.sdk.hooks.get(hook.name())?, hook)))
        });
        let routed = self.nodes(Kind::Attr).filter(|_| !self.sdks.is_empty()).filter_map(|attribute| {
            match attribute.short_name() {
                "tool" => Some(entrance(method::TOOLS_CALL, attribute.parent()?)),
                "prompt" => Some(entrance(method::PROMPTS_GET, attribute.parent()?)),
                _ => None,
            }
        });
        by_hand.chain(hooks).chain(routed).collect()
    }
}

/// Whether the branch or function does nothing but answer with an error.
pub fn refuses<'a>(program: &'a Program, code: Node<'a>) -> bool {
    let body = if code.is(Kind::Fn) { code.child(Kind::Block).unwrap_or(code) } else { code };
    let mut outcome = body;
    while matches!(outcome.kind(), Kind::Block | Kind::Async | Kind::Stmt | Kind::Return) {
        let has_other_exit = outcome.children().any(|it| {
            Some(it) != outcome.last()
                && (it.is(Kind::Block) || it.subtree().any(|it| matches!(it.kind(), Kind::Return | Kind::Await)))
        });
        match outcome.last() {
            Some(last) if !has_other_exit => outcome = last,
            _ => return false,
        }
    }
    let is_conditional = |node: Node<'a>| matches!(node.kind(), Kind::If | Kind::Match | Kind::Closure | Kind::Try);
    let is_error = |node: Node<'a>| match node.kind() {
        Kind::Int => {
            node.name().parse().is_ok_and(|it: i64| [code::METHOD_NOT_FOUND, code::UNSUPPORTED_VERSION].contains(&it))
        }
        Kind::Path | Kind::MethodCall | Kind::Record | Kind::Macro => {
            matches!(node.short_name(), "Err" | "bail" | "unimplemented" | "unreachable" | "error" | "err")
                && !(node.is(Kind::Macro) && node.name() == "error")
                || name_has(
                    node.short_name(),
                    &["methodnotfound", "errorresponse", "rpcerror", "unsupported", "notsupported", "refuse", "reject"],
                )
                || (node.is(Kind::Path)
                    && node.short_name().starts_with(char::is_uppercase)
                    && program.number_of(node) == Some(code::METHOD_NOT_FOUND))
        }
        _ => false,
    };
    !outcome.subtree().any(is_conditional) && outcome.subtree().any(is_error)
}
