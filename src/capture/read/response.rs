//! What curl prints: a raw event stream or JSON body, with `-i` or `-v` after a status line and headers.

use std::rc::Rc;

use super::sink::{Envelope, Format, Sink};
use super::sse;
use crate::capture::event::Channel;
use crate::capture::http::{Header, Http, Recorded};
use crate::capture::json::Fragment;
use crate::capture::place::Spot;

const MAX_HEADERS: usize = 1000;

#[derive(Default)]
pub struct Responses {
    /// The response whose headers are being read.
    head: Option<Http>,
    /// The response whose first message is awaited. Only that one can have decided its status.
    current: Option<Rc<Http>>,
    events: sse::Parser,
    in_stream: bool,
}

impl Responses {
    pub fn takes(&self, line: &str) -> bool {
        let opens_stream = line.starts_with("event:") || line.starts_with("data:");
        (opens_stream || (self.in_stream && sse::is_field(line)))
            || status_of(line).is_some()
            || (self.head.is_some() && header_of(line).is_some())
    }

    pub fn line(&mut self, line: &Rc<Fragment>, sink: &mut Sink) {
        if let Some(status) = status_of(&line.text) {
            self.finish(sink);
            self.head = Some(Http { status: Some(status), ..Http::at(Spot::all_of(line)) });
        } else if let Some((head, (name, value))) = self.head.as_mut().zip(header_of(&line.text))
            && !sse::is_field(&line.text)
        {
            head.response.recorded = Recorded::All;
            if head.response.list.len() < MAX_HEADERS {
                head.response.list.push(Header::new(name, value, Spot::all_of(line)));
            }
        } else {
            self.in_stream = true;
            self.end_head(sink);
            let event = self.events.line(line, 0..line.text.len());
            self.deliver(event, sink);
        }
    }

    pub fn blank_line(&mut self, sink: &mut Sink) {
        if let Some(event) = self.events.end_event() {
            self.deliver(Some(event), sink);
        }
    }

    /// The envelope of a JSON value that is a response's body.
    pub fn body(&mut self, sink: &mut Sink) -> Option<Envelope> {
        self.head.as_ref()?;
        self.end_head(sink);
        Some(Envelope { http: self.current.take(), ..Envelope::of(Format::Responses) })
    }

    pub fn finish(&mut self, sink: &mut Sink) {
        self.blank_line(sink);
        self.end_head(sink);
    }

    fn end_head(&mut self, sink: &mut Sink) {
        if let Some(head) = self.head.take() {
            announce(self.current.insert(Rc::new(head)).clone(), sink);
        }
    }

    fn deliver(&mut self, event: Option<sse::Event>, sink: &mut Sink) {
        let Some(event) = event else { return };
        if let Some((address, spot)) = event.endpoint() {
            announce(Rc::new(Http { endpoint_event: Some((address, spot.clone())), ..Http::at(spot) }), sink);
        } else if let Some(root) = event.data.root() {
            let http = self.current.take().unwrap_or_else(|| Rc::new(Http::at(root.spot())));
            sink.messages(root, &Envelope { http: Some(http), ..Envelope::of(Format::Responses) });
            sink.note_break(&event.data);
        }
    }
}

fn announce(http: Rc<Http>, sink: &mut Sink) {
    sink.count(Format::Responses);
    sink.exchange(&Channel::default(), http);
}

fn status_of(line: &str) -> Option<u16> {
    line.strip_prefix("< ").unwrap_or(line).strip_prefix("HTTP/")?.split(' ').nth(1)?.parse().ok()
}

fn header_of(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("< ").unwrap_or(line).split_once(':')?;
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')).then_some((name, value))
}
