//! Which revision is in force for each message.

use std::rc::Rc;

use super::pairing::Pending;
use crate::capture::http::Recorded;
use crate::capture::json::Json;
use crate::capture::message::{Kind, Message};
use crate::protocol::{Era, Side, header, meta, method, revision};

/// The era and version of a message that names none.
#[derive(Debug, Default)]
pub struct InForce {
    pub era: Option<Era>,
    version: Option<Rc<str>>,
    /// An `initialize` was sent and not refused.
    pub in_handshake: bool,
}

type Revision = (Option<Era>, Option<Rc<str>>);

impl InForce {
    /// `answered` is the request of a response, and `name` the method of either.
    pub fn apply(&mut self, message: &Message, answered: Option<&Message>, name: &str, pending: &Pending) -> Revision {
        let version_in = |content: Option<Json>| content?.text("protocolVersion").map(Rc::from);
        if name == method::INITIALIZE {
            self.in_handshake = message.error().is_none();
            (self.era, self.version) = (Some(Era::Legacy), version_in(message.params().or(message.result())));
        } else if let Some(request) = answered.filter(|request| request.era.is_some()) {
            return (request.era, request.version.clone());
        } else if let Some(carrier) =
            pending.requests().rfind(|request| message.travels_on(request) && request.era.is_some())
        {
            return (carrier.era, carrier.version.clone());
        } else if let Some((era, version)) = self.named_by(message) {
            if era == Era::Modern && !self.in_handshake {
                (self.era, self.version) = (Some(era), version.clone());
            }
            return (Some(era), version);
        } else if self.era == Some(Era::Modern) && message.is_served_as_legacy() {
            return (Some(Era::Legacy), None);
        }
        (self.era, self.version.clone())
    }

    /// What the message itself, or its HTTP request, says.
    fn named_by(&self, message: &Message) -> Option<(Era, Option<Rc<str>>)> {
        let in_meta = message.meta(meta::PROTOCOL_VERSION).and_then(Json::as_str);
        let named = in_meta.as_deref().or_else(|| message.http.as_ref()?.request.value(header::PROTOCOL_VERSION));
        let names_legacy = named.is_some_and(revision::is_legacy);
        // A dual-era server may add modern fields to what it sends a legacy client.
        let is_in_session = self.in_handshake && (message.kind == Kind::Response || names_legacy);
        let is_modern = message.looks_modern() && !is_in_session && (message.has_modern_meta() || !names_legacy);
        let era = if is_modern { Era::Modern } else { self.era_of(named?) };
        let current =
            self.version.clone().filter(|current| named.map_or(self.era == Some(era), |named| named == &**current));
        Some((era, current.or_else(|| named.map(Rc::from))))
    }

    /// A legacy client names whatever version its handshake agreed on.
    pub fn era_of(&self, version: &str) -> Era {
        let is_agreed = self.in_handshake && self.version.as_deref() == Some(version);
        if version >= revision::MODERN && !is_agreed { Era::Modern } else { Era::Legacy }
    }
}

impl Message {
    /// A server may take a request with no version header for 2025-03-26, and its result then shows that it did.
    fn is_served_as_legacy(&self) -> bool {
        let Some(http) = self.http.as_ref().filter(|http| self.kind == Kind::Request && http.succeeded()) else {
            return false;
        };
        let is_bare = http.request.recorded == Recorded::All && http.request.get(header::METHOD).is_none();
        let is_legacy_result = |text: &str| text.contains("\"result\"") && !text.contains(meta::RESULT_TYPE);
        is_bare && http.response_body.as_ref().is_some_and(|body| is_legacy_result(&body.text))
    }

    /// Whether the server sent it in passing, on the HTTP response to this request.
    pub(super) fn travels_on(&self, request: &Message) -> bool {
        self.exchange.is_some()
            && self.exchange == request.exchange
            && (self.sender, request.sender) == (Some(Side::Server), Some(Side::Client))
            && self.kind != Kind::Response
    }
}
