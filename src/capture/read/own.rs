//! The records that only `mcp-lint record` and `mcp-lint probe` write. Their messages are ordinary wrapped records.

use super::har;
use super::sink::{Format, Sink};
use crate::capture::event::{Channel, Event};
use crate::capture::json::Json;
use crate::capture::message::Id;
use crate::protocol::Transport;

const VERSION: i64 = 1;

/// False if the record is not one of these.
pub fn read(json: Json, channel: &Channel, sink: &mut Sink) -> bool {
    if let Some(version) = json.get("mcp-lint-capture").filter(|_| json.is_whole()) {
        if version.as_integer() != Some(VERSION) {
            let named =
                version.as_integer().map_or("an unknown version".to_owned(), |number| format!("version {number}"));
            let message =
                format!("is in {named} of the capture format, and this mcp-lint reads version {VERSION}: upgrade it");
            sink.refusal = Some((version.fragment().marks(version.key_range()).start.position, message));
            return true;
        }
        let is_stdio = json.get("transport").is_some_and(|transport| transport.is("stdio"));
        let transport = Some(if is_stdio { Transport::Stdio } else { Transport::StreamableHttp });
        let is_probe = json.get("producer").is_some_and(|producer| producer.is("probe"));
        sink.count(Format::Own);
        sink.emit(channel, Event::Open { transport, is_probe });
        return true;
    }
    if !sink.counts.contains_key(&Format::Own) {
        return false;
    }
    match (json.get("event"), json.get("id")) {
        (Some(event), _) if event.is("exit") => sink.emit(channel, Event::Exit(event.spot())),
        (Some(event), _) if event.is("gap") => sink.emit(channel, Event::Gap),
        (Some(event), Some(id)) if event.is("timeout") => sink.emit(channel, Event::Timeout(Id::of(id), event.spot())),
        _ => return json.get("http").is_some_and(|entry| har::read(entry, Some(channel), sink)),
    }
    true
}
