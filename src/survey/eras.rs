//! Which eras a crate's server and client speak, and over what.

use std::collections::BTreeSet;

use super::{Action, Survey, name_has, says};
use crate::project::sdk::Supply;
use crate::protocol::{Era, Side, Transport, header, meta, method, revision};
use crate::rust::{Kind, Node, SdkUse};

/// One side of a crate.
#[derive(Clone, Debug)]
pub struct Speaker {
    /// `None` where the evidence is not enough.
    pub era: Option<Era>,
    /// Why, such as "rmcp 1.7.0 predates 2026-07-28".
    pub reason: String,
    pub transports: Vec<Transport>,
    /// Whether it builds messages itself, so that no SDK supplies anything.
    pub by_hand: bool,
}

impl Speaker {
    pub fn speaks_modern(&self) -> bool {
        matches!(self.era, Some(Era::Dual | Era::Modern))
    }
}

/// How many of a scope's method sites are asked which side it is on.
const MAX_WITNESSES: usize = 64;

type Verdict = (Option<Era>, String);

fn era_of(legacy: bool, modern: bool) -> Option<Era> {
    match (legacy, modern) {
        (true, true) => Some(Era::Dual),
        (true, false) => Some(Era::Legacy),
        (false, true) => Some(Era::Modern),
        (false, false) => None,
    }
}

impl<'a> Survey<'a> {
    pub(super) fn find_server(&self) -> Option<Speaker> {
        let by_hand = !self.dispatchers.is_empty();
        let (era, reason) =
            if by_hand { self.hand_written_server() } else { self.sdk_server(&self.sdk_on(Side::Server)?) };
        Some(Speaker { era, reason, transports: self.transports(Side::Server, by_hand), by_hand })
    }

    pub(super) fn find_client(&self) -> Option<Speaker> {
        let on_sdk = self.sdk_on(Side::Client).map(|sdk| self.sdk_client(&sdk));
        let by_hand = on_sdk.is_none();
        let (era, reason) = on_sdk.or_else(|| self.hand_written_client())?;
        Some(Speaker { era, reason, transports: self.transports(Side::Client, by_hand), by_hand })
    }

    /// The SDK that runs this side.
    pub fn sdk_on(&self, side: Side) -> Option<SdkUse<'a>> {
        let handler = self.handlers.iter().find(|it| it.side == side && self.is_live(it.node)).map(|it| it.sdk);
        let opens = || {
            let mut sites =
                self.sdk_sites_of("initialize-handshake").filter(|it| it.side == Some(side) && self.is_live(it.node));
            sites.find(|site| !site.name.starts_with("Initialize")).map(|site| site.sdk)
        };
        let has_transport = || {
            let is_used = |name: &String| self.sdk_names(name).any(|node| self.is_live(node));
            self.sdks
                .iter()
                .map(|it| it.sdk)
                .find(|sdk| sdk.transports.iter().any(|it| it.side == side && it.names.iter().any(is_used)))
        };
        let has_lifecycle = || {
            self.sdks
                .first()
                .map(|it| it.sdk)
                .filter(|_| side == Side::Client && self.modern_lifecycles().next().is_some())
        };
        handler.or_else(opens).or_else(has_transport).or_else(has_lifecycle).map(|sdk| self.sdk_use(sdk))
    }

    fn hand_written_server(&self) -> Verdict {
        let serves = |method| self.sites_of(method, Action::Dispatches).next().is_some();
        let discovers = serves(method::DISCOVER) || self.sites_of(method::DISCOVER, Action::Tests).next().is_some();
        let reads_meta = || !self.spellings(meta::PROTOCOL_VERSION).is_empty() && self.writes_key(meta::RESULT_TYPE);
        let modern = discovers || reads_meta();
        let era = era_of(serves(method::INITIALIZE), modern);
        let reason = match era {
            Some(Era::Dual) if discovers => "it answers `server/discover` and the handshake",
            Some(Era::Dual) => "it reads each request's `_meta` and answers the handshake",
            Some(Era::Modern) => "it does not answer the handshake",
            Some(Era::Legacy) => "it answers the handshake and not `server/discover`",
            None => "neither the handshake nor `server/discover` is answered in this crate",
        };
        (era, reason.to_owned())
    }

    fn hand_written_client(&self) -> Option<Verdict> {
        let sends = |method| self.sites_of(method, Action::Sends).next().is_some();
        let requests =
            [method::INITIALIZE, method::DISCOVER, method::TOOLS_LIST, method::TOOLS_CALL, method::RESOURCES_READ];
        if !requests.into_iter().any(sends) {
            return None;
        }
        let era = era_of(sends(method::INITIALIZE), sends(method::DISCOVER) || self.writes_key(meta::PROTOCOL_VERSION));
        let reason = match era {
            Some(Era::Dual) => "it sends per-request `_meta` and can fall back to the handshake",
            Some(Era::Modern) => "it never sends the handshake",
            Some(Era::Legacy) => "it opens with the handshake only",
            // A server that calls its own dispatcher is no client.
            None if self.server.is_some() || !self.dispatchers.is_empty() || !self.handlers.is_empty() => return None,
            None => "it sends requests, but how it opens is not in this crate",
        };
        Some((era, reason.to_owned()))
    }

    /// A verdict that the SDK's version alone decides.
    fn by_version(sdk: &SdkUse<'a>) -> Option<Verdict> {
        match (sdk.speaks_modern(), sdk.matches(&sdk.sdk.legacy)) {
            (None, _) => Some((None, format!("the version of {sdk} is not in a manifest or lock file"))),
            (Some(false), _) => Some((Some(Era::Legacy), format!("{sdk} predates {}", revision::MODERN))),
            (Some(true), Some(false)) => Some((Some(Era::Modern), format!("{sdk} speaks only {}", revision::MODERN))),
            (Some(true), _) => None,
        }
    }

    fn sdk_server(&self, sdk: &SdkUse<'a>) -> Verdict {
        Self::by_version(sdk).unwrap_or_else(|| match self.narrowed_versions() {
            Some((_, Era::Legacy)) => {
                (Some(Era::Legacy), format!("`supported_protocol_versions` leaves out {}", revision::MODERN))
            }
            Some((_, Era::Modern)) => {
                (Some(Era::Modern), format!("`supported_protocol_versions` lists only {}", revision::MODERN))
            }
            _ => (Some(Era::Dual), format!("{sdk} answers `server/discover` and the handshake")),
        })
    }

    /// An SDK server's own list of revisions, where it is spelled out, and the eras in it.
    pub fn narrowed_versions(&self) -> Option<(Node<'a>, Era)> {
        let hook = self.handlers.iter().find_map(|handler| handler.hook("supported_protocol_versions"))?;
        let lists = self
            .program
            .reached_nodes(hook, 1)
            .filter(|it| it.is(Kind::Path))
            .flat_map(|it| self.program.origin(it).subtree());
        let members: Vec<Node<'a>> = lists.map(|it| self.program.origin(it)).filter(|it| it.is(Kind::Path)).collect();
        let revisions: Vec<String> = members.iter().filter_map(|it| revision::in_identifier(it.short_name())).collect();
        let is_open = members.iter().any(|it| matches!(it.short_name(), "LATEST" | "KNOWN_VERSIONS"));
        let era = era_of(
            revisions.iter().any(|it| revision::is_legacy(it)),
            revisions.iter().any(|it| it == revision::MODERN),
        );
        Some((hook, era.filter(|_| !is_open)?))
    }

    fn modern_lifecycles(&self) -> impl Iterator<Item = Node<'a>> {
        let modes = self.sdk_names("ClientLifecycleMode::Auto").chain(self.sdk_names("ClientLifecycleMode::Discover"));
        modes.filter(|mode| self.is_live(*mode))
    }

    fn sdk_client(&self, sdk: &SdkUse<'a>) -> Verdict {
        Self::by_version(sdk).unwrap_or_else(|| {
            let handshakes = self
                .sdk_sites_of("initialize-handshake")
                .any(|it| it.side == Some(Side::Client) && self.is_live(it.node));
            let falls_back = self.modern_lifecycles().any(|mode| mode.short_name() == "Auto");
            let discovers =
                self.modern_lifecycles().next().is_some() || sdk.supplies(Supply::ModernClient) == Some(true);
            let era = era_of(handshakes || falls_back, discovers);
            let reason = match era {
                Some(Era::Dual) => "it probes with `server/discover` and can fall back to the handshake",
                Some(Era::Modern) => "it opens with `server/discover` only",
                Some(Era::Legacy) => "it opens with the handshake only",
                None => "how it opens a connection is not in this crate",
            };
            (era, reason.to_owned())
        })
    }

    fn transports(&self, side: Side, by_hand: bool) -> Vec<Transport> {
        let listed = self.sdks.iter().flat_map(|it| &it.sdk.transports).filter(|it| it.side == side);
        let used = listed.filter(|it| it.names.iter().any(|name| self.sdk_names(name).any(|node| self.is_live(node))));
        let mut transports: BTreeSet<Transport> = used.map(|it| it.transport).collect();
        for call in self.calls().filter(|call| self.is_live(*call)) {
            let is_route = || call.ancestors().take(4).any(|it| matches!(it.called_name(), "route" | "resource"));
            let (transport, shown) = match (call.called_name(), call.kind()) {
                ("stdin", Kind::Call) => (Transport::Stdio, Side::Server),
                ("stdin", _) if by_hand => (Transport::Stdio, Side::Client),
                ("post", _) if by_hand => {
                    (Transport::StreamableHttp, if is_route() { Side::Server } else { Side::Client })
                }
                _ => continue,
            };
            let is_mcps = if transport == Transport::Stdio && side == Side::Server {
                self.is_mcp(call)
            } else {
                self.is_near_mcp(call)
            };
            if shown == side
                && is_mcps
                && (side == Side::Server || call.function().is_some_and(|it| !says(it, &["grant_type", "redirecturi"])))
            {
                transports.insert(transport);
            }
        }
        let on_side = |node| self.is_live(node) && self.side_by_names(node).is_none_or(|found| found == side);
        let has_session = self.words_equal_to(header::SESSION_ID).any(|word| on_side(word.node));
        if by_hand && has_session {
            transports.insert(Transport::StreamableHttp);
        }
        if by_hand && self.endpoint_events().any(|(node, shown)| shown == side && self.is_live(node)) {
            transports.insert(Transport::HttpSse);
            if !has_session {
                transports.remove(&Transport::StreamableHttp);
            }
        }
        transports.into_iter().collect()
    }

    /// Where the `endpoint` event of HTTP+SSE is sent, by a server, or awaited, by a client.
    pub fn endpoint_events(&self) -> impl Iterator<Item = (Node<'a>, Side)> {
        use super::Usage::*;
        let is_event =
            |text: &str| text.strip_prefix("event:").is_some_and(|rest| rest.trim_start().starts_with("endpoint"));
        self.words.iter().filter(move |word| word.text == "endpoint" || is_event(&word.text)).filter_map(move |word| {
            let about_events = |code| is_event(&word.text) || says(code, &["event"]);
            let side = match super::Usage::of(word.node) {
                Compared { other, .. }
                    if about_events(other) || other.function().is_some_and(|it| says(it, &["sse"])) =>
                {
                    Side::Client
                }
                Matched(arm) if about_events(arm.parent()?.first()?) => Side::Client,
                Argument { call, .. }
                    if matches!(call.called_name(), "starts_with" | "contains" | "strip_prefix" | "find") =>
                {
                    is_event(&word.text).then_some(Side::Client)?
                }
                Argument { call, .. } if name_has(call.called_name(), &["event", "sse"]) => Side::Server,
                Stored { holder } if holder.name() == "event" => Side::Server,
                _ => is_event(&word.text).then_some(Side::Server)?,
            };
            self.is_mcp(word.node).then_some((word.node, side))
        })
    }

    /// For a library with no whole server or client: whether what it has is built for 2026-07-28 too.
    pub fn has_modern_parts(&self, side: Option<Side>) -> bool {
        let on_modern_sdk = side != Some(Side::Client) && self.sdks.iter().any(|sdk| sdk.speaks_modern() == Some(true));
        let is_modern = |text: &str| {
            text == revision::MODERN || text == meta::PROTOCOL_VERSION || text.eq_ignore_ascii_case(header::METHOD)
        };
        let names_modern =
            |it: Node<'a>| revision::in_identifier(it.short_name()).is_some_and(|it| it == revision::MODERN);
        on_modern_sdk
            || (self.sdks.is_empty()
                && (self.words.iter().any(|word| is_modern(&word.text)) || self.nodes(Kind::Path).any(names_modern)))
    }

    /// The side that some code is on.
    pub fn side_at(&self, node: Node<'a>) -> Option<Side> {
        match (&self.server, &self.client) {
            (Some(_), None) => Some(Side::Server),
            (None, Some(_)) => Some(Side::Client),
            _ => self.sdk_side_around(node).or_else(|| self.side_by_names(node)),
        }
    }

    fn side_by_names(&self, node: Node<'a>) -> Option<Side> {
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

    /// Whether the code, or what it calls within `depth`, looks at the era of a request.
    pub fn tests_era(&self, code: Node<'a>, depth: usize) -> bool {
        self.program.reach(code, depth).into_iter().any(|scope| {
            let compares_version = |it: Node<'a>| {
                (it.is(Kind::MethodCall) && it.name() == "protocol_version")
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
                        && matches!(
                            super::Usage::of(word.node),
                            super::Usage::Compared { .. } | super::Usage::Matched(_)
                        ))
            }) || scope.subtree().any(compares_version)
                || scope.subtree().filter(is_condition).any(names_era)
        })
    }

    /// A dispatcher for the handshake, beside one that serves the same methods to modern clients.
    fn is_legacy_twin(&self, function: Node<'a>) -> bool {
        let is_modern = |it: &super::Dispatcher<'a>| it.arm(method::DISCOVER).is_some();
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

/// The side that the HTTP code of the node's function shows, if it shows only one.
pub(super) fn side_of_http(node: Node<'_>) -> Option<Side> {
    let function = node.function()?;
    let sends = says(function, &["reqwest", "requestbuilder"])
        || function.subtree().any(|it| it.called_name() == "send" && it.arguments().next().is_none());
    let serves = says(function, &["intoresponse", "cors", "router", "httpresponse::"]);
    (sends != serves).then_some(if sends { Side::Client } else { Side::Server })
}
