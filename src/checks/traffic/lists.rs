//! Compares answers with earlier ones: `nondeterministic-tool-order`, `stateful-response` and `cache-scope`.

use std::collections::{HashMap, HashSet};

use super::{Check, Fault, Report};
use crate::capture::{Json, Message, Spot, Step, digest};
use crate::protocol::{meta, method};

/// Past this many remembered answers, comparing starts afresh.
const MAX_ANSWERS: usize = 1024;
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// Past this many, differences are no longer counted.
const MAX_DIFFERENCES: usize = 1024;

#[derive(Default)]
pub struct Lists {
    /// By a digest of what makes two answers comparable.
    answers: HashMap<u64, Answer>,
    answer_bytes: usize,
    /// Each stands unless its server announces that kind of change somewhere in the capture: events on a stream have
    /// no times, so it cannot be told whether one fell between two answers.
    differences: Vec<(u64, Fault)>,
    announced: HashSet<u64>,
}

struct Answer {
    spot: Spot,
    conversation: usize,
    identity: Option<u64>,
    content: u64,
    order: u64,
    is_public: Option<bool>,
}

impl Check for Lists {
    fn message(&mut self, step: &Step, report: &mut Report) {
        let (message, conversation) = (step.message, step.conversation);
        let change = |name: &str| digest((conversation.server_label, name));
        if method::CHANGES.contains(&step.method) {
            self.announced.insert(change(step.method));
        }
        let (key, announcement) = match step.method {
            method::TOOLS_LIST => ("tools", method::TOOLS_CHANGED),
            method::PROMPTS_LIST => ("prompts", method::PROMPTS_CHANGED),
            method::RESOURCES_LIST => ("resources", method::RESOURCES_CHANGED),
            method::TEMPLATES_LIST => ("resourceTemplates", method::RESOURCES_CHANGED),
            method::RESOURCES_READ => ("contents", method::RESOURCE_UPDATED),
            _ => return,
        };
        let Some((result, items)) =
            message.result().filter(|_| message.is_whole).and_then(|result| Some((result, result.get(key)?)))
        else {
            return;
        };
        let is_list = step.method != method::RESOURCES_READ;
        let request = step.request.filter(|request| request.is_whole);
        let identity = request.and_then(|request| request.http.as_ref()).map_or(Some(0), |http| http.identity());
        if !is_list && (!conversation.is_http || request.is_none_or(Message::is_retry)) {
            return;
        }
        let scope = result
            .get(meta::CACHE_SCOPE)
            .filter(|scope| message.is_modern() && (scope.is("public") || scope.is("private")));
        // A resource's size and date change with its content, which is legal.
        let item = |item: Json| if key == "resources" { item.get("uri").unwrap_or(item) } else { item }.fingerprint();
        let answer = || Answer {
            spot: items.spot(),
            conversation: conversation.index,
            identity,
            content: 0,
            order: 0,
            is_public: scope.map(|scope| scope.is("public")),
        };
        let prints: Vec<_> = items.children().map(item).collect();
        let (content, order) = (prints.iter().copied().fold(0, u64::wrapping_add), digest(&prints));
        let answer = || Answer { content, order, ..answer() };

        let cursor = request.and_then(|request| request.param("cursor").or(request.target())).map(Json::fingerprint);
        let list = digest((conversation.server_label, &conversation.summary.server, step.method, message.is_modern()));
        // Outside HTTP and the probe, only its own name says that two connections reach the same program.
        let is_comparable = conversation.is_http || conversation.is_probe || conversation.summary.server.is_some();
        let list = digest((list, if is_comparable { None } else { Some(conversation.index) }));
        let capabilities = request.and_then(|request| request.meta(meta::CLIENT_CAPABILITIES)).map(Json::fingerprint);
        self.make_room(message.json().raw().len());

        if key == "tools"
            && let Some(earlier) = self.answers.insert(digest(("order", list, content)), answer())
            && earlier.order != order
        {
            let fault = Fault::of(
                step,
                "nondeterministic-tool-order",
                "`tools/list` gives the same tools in two orders",
                items.spot(),
            );
            report.add(fault.because(earlier.spot, "the earlier order"));
        }
        if !message.is_modern() || request.is_none() {
            return;
        }
        let first_page = self.answers.get(&digest(("page", list, identity, cursor))).filter(|_| cursor.is_some());
        if let Some((scope, page)) =
            scope.zip(first_page).filter(|(scope, page)| page.is_public == Some(!scope.is("public")))
        {
            let text = format!("`cacheScope` differs between the pages of `{}`", step.method);
            report
                .add(Fault::of(step, "cache-scope", text, scope.spot()).because(page.spot.clone(), "the page before"));
        }
        if let Some(next) = result.get("nextCursor") {
            self.answers.insert(digest(("page", list, identity, Some(next.fingerprint()))), answer());
        }
        if identity.is_none() {
            return;
        }
        let question = digest((list, cursor, capabilities));
        let own = self.answers.insert(digest(("own", question, identity)), answer());
        let anyones = self.answers.insert(digest(("any", question)), answer());
        let difference = match (own, anyones) {
            // Over HTTP every request is a connection of its own.
            (Some(own), _) if own.content != content => {
                (is_list && (conversation.is_http || own.conversation != conversation.index)).then(|| {
                    let text = format!(
                        "`{}` differs between connections of one identity, with no change announced",
                        step.method
                    );
                    Fault::of(step, "stateful-response", text, items.spot()).because(own.spot, "the earlier answer")
                })
            }
            (_, Some(other))
                if other.content != content
                    && other.identity != identity
                    && [other.is_public, answer().is_public].contains(&Some(true)) =>
            {
                let text = format!("the result of `{}` is `public`, but differs between credentials", step.method);
                Some(
                    Fault::of(step, "cache-scope", text, scope.unwrap_or(items).spot())
                        .because(other.spot, "the answer to other credentials"),
                )
            }
            _ => None,
        };
        if self.differences.len() < MAX_DIFFERENCES {
            self.differences.extend(difference.map(|fault| (change(announcement), fault)));
        }
    }

    fn finish(&mut self, report: &mut Report) {
        let unannounced = self.differences.drain(..).filter(|(change, _)| !self.announced.contains(change));
        unannounced.for_each(|(_, fault)| report.add(fault));
    }
}

impl Lists {
    fn make_room(&mut self, bytes: usize) {
        self.answer_bytes = self.answer_bytes.max(bytes);
        if self.answers.len() > MAX_ANSWERS.min(MAX_ANSWER_BYTES / self.answer_bytes).max(8) {
            self.answers.clear();
        }
    }
}
