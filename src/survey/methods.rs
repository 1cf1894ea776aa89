//! Where hand-written code sends, dispatches or refuses a method.

use std::collections::HashMap;

use super::choices::{is_table, matched_against};
use super::sides::side_of_http;
use super::{Survey, Usage, name_has, refuses, says};
use crate::protocol::{Side, meta, method};
use crate::rust::{Flag, Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Sends,
    /// Puts it among `inputRequests`.
    Asks,
    /// Gives a variant its name for the wire.
    Names,
    /// Has a branch that acts on it.
    Dispatches,
    /// Compares a message's method with it, with no branch of its own.
    Tests,
    Refuses,
}

#[derive(Clone, Debug)]
pub struct MethodSite<'a> {
    /// The literal, constant, variant or constructor.
    pub node: Node<'a>,
    pub method: String,
    pub action: Action,
    /// The side that this code is on.
    pub side: Option<Side>,
    /// The code that a dispatch runs.
    pub branch: Option<Node<'a>>,
    /// Where the name is spelled, if not here.
    pub definition: Option<Node<'a>>,
}

impl MethodSite<'_> {
    pub fn is_outgoing(&self) -> bool {
        matches!(self.action, Action::Sends | Action::Asks | Action::Names)
    }
}

/// What a site does, and the branch that it runs.
pub(super) type Reading<'a> = (Action, Option<Node<'a>>);

/// Calls that carry a method's name only to report on it.
const REPORTING: [&str; 21] = [
    "err",
    "fail",
    "invalid",
    "log",
    "warn",
    "trace",
    "debug",
    "span",
    "record",
    "metric",
    "context",
    "timeout",
    "notfound",
    "unsupported",
    "unexpected",
    "audit",
    "label",
    "tool",
    "parse",
    "validate",
    "check",
];
const SENDING: [&str; 9] = ["send", "request", "notif", "call", "rpc", "post", "forward", "emit", "broadcast"];
const REGISTERING: [&str; 6] = ["register", "addmethod", "addsyncmethod", "addnotification", "handler", "route"];

impl<'a> Survey<'a> {
    pub(super) fn find_method_sites(&self) -> Vec<MethodSite<'a>> {
        let mut sites = Vec::new();
        for word in self.words.iter().filter(|word| method::is_known(&word.text)) {
            if let Some(reading) = self.read_name(word.node, &word.text, true) {
                sites.push(self.site(word.node, &word.text, reading, word.definition));
            }
        }
        sites.extend(self.variant_sites());
        // Some programs leave the prefix out, as LSP does, or add it in a wrapper.
        let is_alone = |node: &Node<'a>| {
            node.function().is_some_and(|it| !self.spells(it, 0, method::INITIALIZED))
                && self.is_hand_written_mcp(*node)
        };
        for node in self.words.iter().filter(|word| word.text == "initialized").map(|word| word.node).filter(is_alone) {
            sites.extend(
                self.read_name(node, method::INITIALIZE, true)
                    .map(|reading| self.site(node, method::INITIALIZED, reading, None)),
            );
        }
        let has_client = sites.iter().any(|site| site.is_outgoing() && site.method.starts_with("tools/"));
        sites.retain(|site| self.is_mcps(site, has_client) && (site.is_outgoing() || !only_inspects(site.node)));
        // A client's hook may rebuild the server's message to hand it to code of its own.
        let in_client_hook = |node| self.handlers.iter().any(|it| it.side == Side::Client && it.node.contains(node));
        sites.retain(|site| !(site.is_outgoing() && site.side == Some(Side::Server) && in_client_hook(site.node)));
        sites.sort_by_key(|site| site.node);
        let sides: Vec<Option<Side>> =
            sites.iter().map(|site| site.side.or_else(|| side_of_neighbours(&sites, site))).collect();
        sites.into_iter().zip(sides).map(|(site, side)| MethodSite { side, ..site }).collect()
    }

    pub(super) fn index_sites(&self) -> HashMap<(Action, String), Vec<usize>> {
        let mut index: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, site) in self.methods.iter().enumerate().filter(|(_, site)| self.is_live(site.node)) {
            index.entry((site.action, site.method.clone())).or_default().push(position);
        }
        index
    }

    /// Outside tests.
    pub fn sites_of<'s>(
        &'s self,
        method: &str,
        action: Action,
    ) -> impl Iterator<Item = &'s MethodSite<'a>> + Clone + use<'s, 'a> {
        self.sites.get(&(action, method.to_owned())).into_iter().flatten().map(|&position| &self.methods[position])
    }

    pub fn sites_in(&self, scope: Node<'a>) -> impl Iterator<Item = &MethodSite<'a>> {
        sites_in(&self.methods, scope)
    }

    pub(super) fn site(
        &self,
        node: Node<'a>,
        name: &str,
        (action, branch): Reading<'a>,
        definition: Option<Node<'a>>,
    ) -> MethodSite<'a> {
        let is_question = action == Action::Sends && method::QUESTIONS.contains(&name) && self.is_input_request(node);
        let action = if is_question { Action::Asks } else { action };
        let site = MethodSite { node, method: name.to_owned(), action, side: None, branch, definition };
        let Some(sender) = method::sender(name) else { return site };
        // A client's transport may look at the method of what it is about to send.
        let is_own = site.is_outgoing() || (name.starts_with(method::INITIALIZE) && side_of_http(node) == Some(sender));
        MethodSite { side: Some(if is_own { sender } else { sender.peer() }), ..site }
    }

    fn is_mcps(&self, site: &MethodSite<'a>, has_client: bool) -> bool {
        if method::is_distinctive(&site.method) || self.is_hand_written_mcp(site.node) {
            return true;
        }
        // A name from a family of MCP's names, such as an enum's variant or a module's constant.
        if let Some(judged) = site.definition.and_then(|name| self.judged_by_family(name)) {
            return judged;
        }
        let has_handshake_keys = || {
            site.node
                .function()
                .is_some_and(|it| says(it, &["protocolversion", "clientinfo", "initializeparams", "initializerequest"]))
        };
        match site.method.as_str() {
            method::INITIALIZE => self.is_mcp(site.node) && (!site.is_outgoing() || has_handshake_keys()),
            // A server with no MCP client of its own is more likely to ping its backend.
            method::PING => {
                self.sdks.is_empty() && (self.is_near_mcp(site.node) || (has_client && self.is_mcp(site.node)))
            }
            _ => self.is_near_mcp(site.node),
        }
    }

    fn read_name(&self, node: Node<'a>, name: &str, follow_variables: bool) -> Option<Reading<'a>> {
        let is_distinctive = method::is_distinctive(name);
        let sends = Some((Action::Sends, None));
        let usage = Usage::of(node);
        match usage {
            Usage::Matched(arm) => {
                let (choice, subject) = matched_against(arm)?;
                let has_method_sibling = || {
                    let patterns = choice.children_of(Kind::Arm).filter_map(Node::first);
                    patterns.flat_map(|it| self.words_in(it)).any(|it| it.text != name && method::is_known(&it.text))
                };
                let longest = if choice.is(Kind::Macro) { 2 } else { 4 };
                let is_list = arm.first().is_some_and(|it| {
                    self.words_in(it).filter(|it| !it.text.starts_with("notifications/")).count() > longest
                });
                let is_about_methods = is_distinctive
                    || says(subject, &["method"])
                    || says(self.source_of(subject), &["method"])
                    || has_method_sibling();
                (is_about_methods && !is_list && !is_table(choice)).then(|| self.read_branch(usage))
            }
            Usage::Compared { other, equal: Some(_), .. } => {
                let is_about_methods =
                    is_distinctive || says(other, &["method"]) || says(self.source_of(other), &["method"]);
                is_about_methods.then(|| self.read_branch(usage))
            }
            Usage::Stored { holder } if holder.is(Kind::Bind) => {
                let uses = self.program.uses_of(holder).filter(|_| follow_variables);
                uses.into_iter().find_map(|read| self.read_name(read, name, false))
            }
            Usage::Stored { holder } => sends.filter(|_| self.is_method_slot(holder)),
            Usage::Argument { call, position } => {
                self.read_argument(call, position, is_distinctive || name == method::INITIALIZE)
            }
            Usage::Key { value: Some(handler) }
                if handler.subtree().any(|it| it.is(Kind::Closure)) && is_distinctive =>
            {
                Some((Action::Dispatches, Some(handler)))
            }
            Usage::Yielded(arm) => {
                let holder = match Usage::of(arm.parent()?) {
                    Usage::Returned(holder) | Usage::Stored { holder } => holder,
                    _ => return None,
                };
                let is_variant = arm.first()?.subtree().any(|it| matches!(it.kind(), Kind::Path | Kind::Record));
                (is_variant && name_has(holder.name(), &["method"]) && self.words_in(arm.first()?).next().is_none())
                    .then_some((Action::Names, None))
            }
            _ => None,
        }
    }

    /// What a variable was taken from: its `let`, or the chain whose closure receives it.
    fn source_of(&self, value: Node<'a>) -> Node<'a> {
        let origin = self.program.origin(value);
        let holder = self
            .program
            .resolve_to(origin, Kind::Bind)
            .and_then(|bind| bind.ancestors().find(|it| !it.has(Flag::Pattern)));
        let source = holder.and_then(|holder| match holder.kind() {
            Kind::Param => holder.parent()?.as_argument()?.0.receiver(),
            Kind::Arm => holder.parent()?.first(),
            _ => holder.initializer().filter(|_| holder.is(Kind::Let)).or(holder.last()),
        });
        source.unwrap_or(origin)
    }

    pub(super) fn read_branch(&self, usage: Usage<'a>) -> Reading<'a> {
        match usage.branch() {
            Some(branch) if refuses(self.program, branch) => (Action::Refuses, Some(branch)),
            Some(branch) => (Action::Dispatches, Some(branch)),
            None => (Action::Tests, None),
        }
    }

    /// The `method` of a message, not that of an error or a log record.
    fn is_method_slot(&self, holder: Node<'a>) -> bool {
        let owner =
            holder.ancestors().find(|it| matches!(it.kind(), Kind::Record | Kind::Macro | Kind::Stmt | Kind::Block));
        let is_report = owner.is_some_and(|it| match it.kind() {
            Kind::Macro => !matches!(it.name(), "json" | "object") && !holder.is(Kind::Str),
            _ => name_has(it.name(), &REPORTING) && !name_has(it.name(), &["request", "notification"]),
        });
        (holder.name() == "method" || self.program.text_of(holder).is_some_and(|it| it == "method")) && !is_report
    }

    fn read_argument(&self, call: Node<'a>, position: usize, is_unambiguous: bool) -> Option<Reading<'a>> {
        let name = call.called_name();
        let whole_name = if call.is(Kind::Call) { call.first()?.name() } else { name };
        if name == "on" || name_has(name, &REGISTERING) {
            return call.arguments().nth(position + 1).map(|handler| (Action::Dispatches, Some(handler)));
        }
        let verb = name.split('_').next().unwrap_or(name);
        let sends = name_has(verb, &SENDING) && !name_has(name, &["tool", "err", "fail"]);
        if (name_has(whole_name, &REPORTING) && !sends) || verb == "handle" || verb == "dispatch" {
            return None;
        }
        let callee = self.program.possible_callees(call).into_iter().next();
        let parameter = callee.and_then(|callee| callee.parameters().nth(position)?.first());
        let is_sent = match parameter.zip(callee) {
            Some((parameter, callee)) if name_has(parameter.name(), &["method"]) => {
                name_has(whole_name, &SENDING) || self.puts_in_message(parameter, callee)
            }
            Some(_) => is_unambiguous && sends,
            None => name_has(whole_name, &SENDING),
        };
        is_sent.then_some((Action::Sends, None))
    }

    fn puts_in_message(&self, parameter: Node<'a>, function: Node<'a>) -> bool {
        says(function, &["jsonrpc"])
            && self.program.uses_of(parameter).any(|it| matches!(Usage::of(it), Usage::Stored { .. }))
            || self.program.uses_of(parameter).any(|it| match Usage::of(it) {
                Usage::Argument { call, .. } => {
                    name_has(call.first().map_or("", Node::name), &SENDING) || name_has(call.name(), &SENDING)
                }
                _ => false,
            })
    }

    fn is_input_request(&self, node: Node<'a>) -> bool {
        let envelope = node.ancestors().find(|it| matches!(it.kind(), Kind::Object | Kind::Record));
        if envelope.is_some_and(|it| it.entry("id").or(it.entry("jsonrpc")).is_some()) {
            return false;
        }
        let is_mrtr = |code| says(code, &["inputrequest", "inputrequired"]);
        let callee = || self.program.callee(node.with_wrappers().as_argument()?.0);
        node.function().is_some_and(is_mrtr)
            || callee().is_some_and(is_mrtr)
            || (envelope.is_some() && !self.spellings(meta::INPUT_REQUESTS).is_empty())
    }
}

/// Both sides send `ping`, so its neighbours decide.
fn side_of_neighbours<'a>(sites: &[MethodSite<'a>], site: &MethodSite<'a>) -> Option<Side> {
    site.node
        .ancestors()
        .filter(|it| matches!(it.kind(), Kind::Match | Kind::Fn | Kind::Impl | Kind::File))
        .find_map(|scope| sites_in(sites, scope).find_map(|other| other.side))
}

/// In a function that judges or labels messages and serves none.
fn only_inspects(node: Node<'_>) -> bool {
    let verbs =
        ["validate", "classify", "describe", "summarize", "redact", "sanitize", "format", "log", "record", "trace"];
    node.function().is_some_and(|function| function.name().split('_').next().is_some_and(|verb| verbs.contains(&verb)))
}

fn sites_in<'s, 'a>(sites: &'s [MethodSite<'a>], scope: Node<'a>) -> impl Iterator<Item = &'s MethodSite<'a>> {
    sites[sites.partition_point(|site| site.node < scope)..].iter().take_while(move |site| scope.contains(site.node))
}
