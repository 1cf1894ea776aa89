//! Fields and methods that were renamed, or whose change blocks the upgrade.

use super::changes::CHANGES;
use super::file::Upgrade;
use crate::protocol::Side;
use crate::rewrite::Decline;
use crate::rewrite::rmcp::{has_word, type_name};
use crate::rust::{Kind, Node};

impl<'a> Upgrade<'a> {
    pub fn check_members(&mut self) -> Result<(), Decline> {
        let members = CHANGES.members(&self.version);
        for node in self.root.subtree() {
            let is_access = matches!(node.kind(), Kind::Field | Kind::MethodCall);
            let is_changed = members.get(node.short_name()).into_iter().flatten().any(|member| {
                self.owner(node).is_some_and(|it| it == member.owner)
                    || (is_access && member.is_distinctive && self.may_be_rmcp(node))
            });
            if is_changed {
                return Err(Decline::at(
                    node,
                    format!("`{}` is gone or has another type in rmcp 3", node.short_name()),
                ));
            }
            if let Some(reason) = self.special_change(node) {
                return Err(Decline::at(node, reason));
            }
            if let Some(new) = CHANGES.renamed_members.get(node.name()).filter(|_| is_access && self.may_be_rmcp(node))
            {
                self.splice(node.focus(), new);
            }
        }
        Ok(())
    }

    /// The rmcp type or trait whose member the node names.
    fn owner(&self, member: Node<'a>) -> Option<String> {
        let is_rebuilt = |item: &String| CHANGES.constructors.contains_key(CHANGES.new_name(item));
        match member.kind() {
            Kind::Field | Kind::MethodCall => type_name(self.program, member.first()?),
            Kind::Path | Kind::Record => self.item(member),
            Kind::Entry => self.item(member.parent()?).filter(|it| !is_rebuilt(it)),
            Kind::Fn => self.item(member.parent()?.implemented_trait()?),
            _ => None,
        }
    }

    fn special_change(&self, node: Node<'a>) -> Option<&'static str> {
        let is_debug_printed = || node.enclosing(Kind::Macro).is_some_and(|it| it.text().contains('?'));
        let is_in_hook = |name| node.function().is_some_and(|it| it.name() == name);
        Some(match (node.kind(), node.short_name()) {
            (Kind::Attr, "task_handler") => "rmcp 3 replaces the old tasks with an extension",
            (Kind::Attr, "tool") if node.children().any(|it| it.called_name() == "execution") => {
                "rmcp 3 replaces `execution` and the old tasks with an extension"
            }
            (Kind::MethodCall, "peer_info") if self.may_be_rmcp(node) && !self.is_peer_info_unchanged(node) => {
                "`peer_info` returns an `Arc` in rmcp 3, and a server's identity in it is optional"
            }
            (Kind::MethodCall, "with_size") | (Kind::Entry, "size") if self.is_computed_size(node) => {
                "a resource's size is a `u64` in rmcp 3"
            }
            (Kind::Field, "request_id") if self.is_rmcp_1() && is_in_hook("on_cancelled") && !is_debug_printed() => {
                "`request_id` is optional in rmcp 3"
            }
            (Kind::Field, "annotations") if self.is_rmcp_1() && self.is_of_content(node) => super::content::MOVED,
            _ => return None,
        })
    }

    fn is_of_content(&self, field: Node<'a>) -> bool {
        let is_content = |base: Node<'a>| self.program.origin(base).text().to_lowercase().contains("content");
        self.may_be_rmcp(field) && field.first().is_some_and(is_content)
    }

    fn is_computed_size(&self, node: Node<'a>) -> bool {
        let owner = if node.is(Kind::Entry) { node.parent().and_then(|it| self.item(it)) } else { self.owner(node) };
        owner.is_some_and(|it| it == "RawResource")
            && node.last().is_some_and(|it| !it.core().is(Kind::Int) && it.name() != "None")
    }

    fn is_peer_info_unchanged(&self, call: Node<'a>) -> bool {
        let side = call.receiver().and_then(|it| self.program.type_of(it)).and_then(|ty| ty.sdk_side());
        (side == Some(Side::Server) && self.gave_arc()) || self.is_only_looked_at(call)
    }

    fn gave_arc(&self) -> bool {
        self.version >= semver::Version::new(1, 8, 0)
    }

    /// Whether code that used the value of `peer_info()` still compiles.
    fn is_only_looked_at(&self, value: Node<'a>) -> bool {
        let Some(parent) = value.parent() else { return false };
        let all_uses = |pattern: Option<Node<'a>>| {
            let mut variables = pattern.into_iter().flat_map(Node::subtree).filter(|it| it.is(Kind::Bind));
            variables.all(|variable| self.program.uses_of(variable).all(|it| self.is_only_looked_at(it)))
        };
        match (parent.kind(), parent.name()) {
            (Kind::Macro | Kind::Stmt, _) | (Kind::MethodCall, "is_some" | "is_none") => true,
            (Kind::Field, name) => name != "server_info",
            (Kind::Try | Kind::Unary, _) => self.is_only_looked_at(parent),
            (Kind::MethodCall, "unwrap" | "expect" | "ok_or" | "ok_or_else" | "context") => {
                let statement = parent.statement();
                let keeps_temporary = parent.chain_end().is(Kind::Field)
                    && statement.is(Kind::Let)
                    && !has_word(statement.text(), "clone");
                !keeps_temporary && self.is_only_looked_at(parent)
            }
            (Kind::Let, _) => parent.child(Kind::Type).is_none() && all_uses(parent.first()),
            (Kind::LetCond, _) => all_uses(parent.first()),
            (Kind::Match, _) => parent.children_of(Kind::Arm).all(|arm| all_uses(arm.first())),
            (Kind::MethodCall, "is_some_and" | "is_none_or" | "map" | "map_or" | "and_then") => {
                let Some(closure) = parent.last().filter(|it| it.is(Kind::Closure)) else { return false };
                let borrows_nothing = |it: Node<'a>| match it.kind() {
                    Kind::MethodCall => ["is_", "clone", "to_"].iter().any(|start| it.name().starts_with(start)),
                    kind => matches!(kind, Kind::Macro | Kind::Binary),
                };
                all_uses(closure.first())
                    && (self.gave_arc() || closure.last().and_then(Node::tail).is_some_and(borrows_nothing))
            }
            _ => false,
        }
    }
}
