//! Whether a piece of code belongs to the server or to the client.

use super::{Survey, name_has, says};
use crate::protocol::Side;
use crate::rust::{Kind, Node};

/// How many of a scope's method sites are asked which side it is on.
const MAX_WITNESSES: usize = 64;

impl<'a> Survey<'a> {
    /// The side that some code is on.
    pub fn side_at(&self, node: Node<'a>) -> Option<Side> {
        match (&self.server, &self.client) {
            (Some(_), None) => Some(Side::Server),
            (None, Some(_)) => Some(Side::Client),
            _ => self.sdk_side_around(node).or_else(|| self.side_by_names(node)),
        }
    }

    pub(super) fn side_by_names(&self, node: Node<'a>) -> Option<Side> {
        let named = |name: &str| match (name_has(name, &["server"]), name_has(name, &["client"])) {
            (true, false) => Some(Side::Server),
            (false, true) => Some(Side::Client),
            _ => None,
        };
        let by_callers = || self.program.callers(node.function()?).into_iter().take(4).find_map(side_of_http);
        let by_methods = |kind| {
            let mut sides = self.sites_in(node.enclosing(kind)?).filter_map(|site| site.side).take(MAX_WITNESSES);
            sides.next().filter(|first| sides.all(|side| side == *first))
        };
        let inside = node.file.source.path.strip_prefix(&self.krate.target.folder).ok();
        side_of_http(node)
            .or_else(|| by_methods(Kind::Fn))
            .or_else(|| named(&node.item_name()))
            .or_else(|| by_methods(Kind::Impl))
            .or_else(by_callers)
            .or_else(|| by_methods(Kind::File))
            .or_else(|| named(inside?.to_str()?))
    }
}

/// The side that the HTTP code of the node's function shows, if it shows only one.
pub(super) fn side_of_http(node: Node<'_>) -> Option<Side> {
    let function = node.function()?;
    let sends = says(function, &["reqwest", "requestbuilder"])
        || function.subtree().any(|it| it.called_name() == "send" && it.arguments().next().is_none());
    let serves = says(function, &["intoresponse", "cors", "router", "httpresponse::"]);
    (sends != serves).then_some(if sends { Side::Client } else { Side::Server })
}
