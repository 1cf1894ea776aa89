//! `malformed-message`.

use super::{Fault, Need, Report, Server};
use crate::capture::{Conversation, Kind, Message, Spot, Step};
use crate::protocol::Side;

const RULE: &str = "malformed-message";

pub fn check(step: &Step, _: &Server, report: &mut Report) {
    let (message, json) = (step.message, step.message.json());
    if let Some(id) = json.member("id").filter(|_| message.kind == Kind::Request) {
        // Over HTTP each request has a connection of its own, and a log may hold one message as sent and as received.
        let is_same =
            |other: &&Message| other.id == message.id && other.sender == message.sender && other.lane == message.lane;
        let earlier = step
            .conversation
            .pending
            .in_flight()
            .rfind(is_same)
            .filter(|other| other.exchange.is_none() && !step.conversation.is_http);
        if id.is_null() {
            report.add(Fault::of(step, RULE, "a request has a null id", id.spot()));
        } else if !id.is_string() && id.as_integer().is_none() {
            report.add(Fault::of(step, RULE, "a request's id is neither a string nor an integer", id.spot()));
        } else if let Some(earlier) = earlier {
            let fault = Fault::of(step, RULE, "a request reuses the id of one that is still in flight", id.spot());
            report.add(fault.because(earlier.spot(), "not yet answered").needing(Need::Complete));
        }
    } else if let Some(error) =
        json.member("error").filter(|_| message.kind == Kind::Response && json.member("result").is_some())
    {
        report.add(Fault::of(step, RULE, "a response has both `result` and `error`", error.spot()));
    }
}

pub fn stray(conversation: &Conversation, spot: &Spot, certain: bool, report: &mut Report) {
    if !conversation.is_http {
        let fault =
            Fault::new(conversation, RULE, "the server writes something other than a message to stdout", spot.clone());
        report.add(fault.by(Side::Server).needing(if certain { Need::Nothing } else { Need::Verbatim }));
    }
}
