//! Which eras a crate's server and client speak, and over what.

use super::{Action, Survey};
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
}
