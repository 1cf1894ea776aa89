//! The places where a stdio server parses a request and writes a reply.

use super::handshake::Handshake;
use crate::rewrite::Decline;
use crate::rewrite::hand::flow::{self, comes_from};
use crate::rewrite::patch::{Patch, literal};
use crate::rust::{Kind, Node, Program};

/// Calls between the loop and its parsing, and between the loop and anything that it runs.
const NEAR: usize = 3;
const FAR: usize = 8;
const CHANNELS: [&str; 5] = ["channel", "unbounded_channel", "sync_channel", "unbounded", "bounded"];

pub struct Wire<'a> {
    /// The loops that serve requests.
    pub loops: Vec<Node<'a>>,
    /// Every node that they may run.
    pub served: Vec<Node<'a>>,
    parses: Vec<Node<'a>>,
    sinks: Vec<Sink<'a>>,
}

enum Sink<'a> {
    /// An expression that displays as the message.
    Text(Node<'a>),
    Bytes(Node<'a>),
    /// An expression that serializes to the message.
    Value(Node<'a>),
    /// A format string that captures the variable named, which holds the message.
    Captured(Node<'a>, &'a str),
    /// The format string and the last argument of a macro that spells the message out.
    Formatted(Node<'a>, Node<'a>),
}

impl<'a> Wire<'a> {
    pub fn find(program: &'a Program, handshake: &Handshake<'a>) -> Result<Self, Decline> {
        let mut wire = Self { loops: Vec::new(), served: Vec::new(), parses: Vec::new(), sinks: Vec::new() };
        for &handler in &handshake.branches {
            let sites = flow::leading_to(program, handler);
            let repeats = sites.iter().filter_map(|site| site.ancestors().filter(|it| is_loop(*it)).last());
            let mut reading = repeats.map(|it| (it, parses_near(program, it))).filter(|(_, parses)| !parses.is_empty());
            let (serving, parses) = reading.next().ok_or_else(|| {
                Decline::at(
                    handler,
                    "no loop was found that reads lines from standard input and passes them to this dispatcher",
                )
            })?;
            if !wire.loops.contains(&serving) {
                wire.add(program, serving, parses)?;
            }
        }
        Ok(wire)
    }

    fn add(&mut self, program: &'a Program, serving: Node<'a>, parses: Vec<Node<'a>>) -> Result<(), Decline> {
        parses.iter().try_for_each(|parse| refuse_borrowing(program, *parse))?;
        let writers = writer_loops(program, serving).into_iter().flat_map(|it| program.reach(it, NEAR));
        let mut served: Vec<Node<'a>> =
            program.reach(serving, FAR).into_iter().chain(writers).flat_map(Node::subtree).collect();
        served.sort();
        served.dedup();
        let sinks: Vec<Sink<'a>> =
            served.iter().filter_map(|node| sink(program, *node).transpose()).collect::<Result<_, _>>()?;
        if sinks.is_empty() {
            return Err(Decline::at(
                serving,
                "the place where this loop's replies are written to standard output was not found",
            ));
        }
        self.loops.push(serving);
        self.served.extend(served);
        self.parses.extend(parses);
        self.sinks.extend(sinks);
        Ok(())
    }

    pub fn sites(&self) -> impl Iterator<Item = Node<'a>> {
        use Sink::*;
        let site = |sink: &Sink<'a>| match *sink {
            Text(node) | Bytes(node) | Value(node) | Captured(node, _) | Formatted(node, _) => node,
        };
        self.parses.iter().copied().chain(self.sinks.iter().map(site))
    }

    pub fn functions(&self) -> impl Iterator<Item = Node<'a>> {
        self.sites().filter_map(Node::function)
    }

    pub fn sends_text(&self) -> bool {
        self.sinks.iter().any(|sink| !matches!(sink, Sink::Value(_)))
    }

    pub fn hook(&self, patch: &mut Patch, module: &str) {
        for parse in &self.parses {
            let Some(text) = parsed_text(*parse) else { continue };
            match parse.called_name() {
                "from_slice" => {
                    patch.wrap(text, &format!("{module}::incoming(&String::from_utf8_lossy("), ")).as_bytes()")
                }
                "from_str" => patch.wrap(text, &format!("&{module}::incoming("), ")"),
                _ => patch.wrap(text, &format!("{module}::incoming({}", if is_owned(text) { "&" } else { "" }), ")"),
            }
        }
        self.sinks.iter().for_each(|sink| sink.hook(patch, module));
    }
}

impl Sink<'_> {
    fn hook(&self, patch: &mut Patch, module: &str) {
        let call = format!("{module}::outgoing(&");
        match *self {
            Self::Text(text) if text.is(Kind::Binary) || text.name() == "as" => {
                patch.wrap(text, &format!("{call}("), "))")
            }
            Self::Text(text) if text.is(Kind::Unary) && text.name() == "&" => {
                patch.wrap(text, call.trim_end_matches('&'), ")")
            }
            Self::Text(text) => patch.wrap(text, &call, ")"),
            Self::Bytes(bytes) => patch.wrap(bytes, &format!("{call}String::from_utf8_lossy("), ")).as_bytes()"),
            Self::Value(value) => patch.wrap(value, &format!("&{module}::finish(serde_json::json!("), "))"),
            Self::Captured(format, variable) => {
                let plain = literal(format.name().replacen(variable, "", 1));
                patch.replace(format, &format!("{plain}, {call}{variable})"));
            }
            Self::Formatted(format, last) => {
                patch.insert(&format.file.source, format.range().start, &format!("\"{{}}\", {call}format!("));
                patch.insert(&last.file.source, last.range().end, "))");
            }
        }
    }
}

fn is_loop(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Loop | Kind::For) || matches!(node.called_name(), "for_each" | "try_for_each")
}

fn parsed_text(parse: Node<'_>) -> Option<Node<'_>> {
    parse.receiver().or_else(|| parse.arguments().next())
}

/// Whether a receiver may be a `String`, which needs a `&` to be an argument.
fn is_owned(text: Node<'_>) -> bool {
    !matches!(text.called_name(), "trim" | "trim_end" | "as_str")
}

/// Where lines of standard input are parsed: in the loop, or else by a reader beside it.
fn parses_near<'a>(program: &'a Program, serving: Node<'a>) -> Vec<Node<'a>> {
    let reads = |call: &Node<'a>| {
        flow::parses_json(program, *call)
            && parsed_text(*call).is_some_and(|text| comes_from(program, text, &["stdin"]))
    };
    let within = |scope| program.reached_nodes(scope, NEAR).filter(reads).collect::<Vec<_>>();
    let own = within(serving);
    let beside = || serving.function().filter(|_| drains_channel(program, serving)).map(within).unwrap_or_default();
    if own.is_empty() { beside() } else { own }
}

/// The translated line is a temporary, which a request must not outlive.
fn refuse_borrowing<'a>(program: &'a Program, parse: Node<'a>) -> Result<(), Decline> {
    let borrows = |item: &Node<'a>| {
        matches!(item.kind(), Kind::Struct | Kind::Enum)
            && item.derives("Deserialize")
            && item.file.source.text[item.focus().end..].starts_with("<'")
    };
    let named = parse.function().into_iter().flat_map(|function| program.reached_nodes(function, 1));
    let mut types = named.filter(|node| node.is(Kind::Type)).filter_map(|ty| program.resolve(ty)?.local());
    match types.find(borrows) {
        Some(request) => {
            Err(Decline::at(request, "requests borrow from the line that was read; give this type owned fields"))
        }
        None => Ok(()),
    }
}

fn drains_channel<'a>(program: &'a Program, repeat: Node<'a>) -> bool {
    let header = repeat.children().filter(|child| !child.is(Kind::Block));
    let receives = repeat.subtree().filter(|node| node.called_name().ends_with("recv"));
    header.chain(receives).any(|source| comes_from(program, source, &CHANNELS))
}

/// The loops around the serving one that write what comes through a channel.
fn writer_loops<'a>(program: &'a Program, serving: Node<'a>) -> Vec<Node<'a>> {
    let functions = flow::leading_to(program, serving).into_iter().take(NEAR).filter_map(Node::function);
    let nodes = functions.flat_map(|function| program.reached_nodes(function, 2));
    nodes.filter(|node| is_loop(*node) && drains_channel(program, *node)).collect()
}

/// The message that a node writes to standard output.
fn sink<'a>(program: &'a Program, node: Node<'a>) -> Result<Option<Sink<'a>>, Decline> {
    let is_stdout = |target: Option<Node<'a>>| target.is_some_and(|target| comes_from(program, target, &["stdout"]));
    let name = if node.is(Kind::Macro) { node.name() } else { node.called_name() };
    match (node.kind(), name) {
        // The crate's own method is looked into instead.
        (Kind::MethodCall, "write" | "write_all" | "send") if program.callee(node).is_some() => Ok(None),
        (Kind::Macro, "println" | "print") => Ok(printed(node.children().collect())),
        (Kind::Macro, "writeln" | "write") if is_stdout(node.first()) => Ok(printed(node.children().skip(1).collect())),
        (Kind::MethodCall, "write_all" | "write") if is_stdout(node.receiver()) => {
            let Some(bytes) = node.arguments().next() else { return Ok(None) };
            let is_fixed =
                program.origin(bytes).subtree().all(|it| matches!(it.kind(), Kind::Str | Kind::Char | Kind::Array));
            let text = bytes.receiver().filter(|text| bytes.name() == "as_bytes" && !text.is(Kind::Index));
            let is_grown = || bytes.core().is(Kind::Path) && program.resolve_to(bytes.core(), Kind::Bind).is_some();
            Ok((!is_fixed || is_grown()).then(|| text.map_or(Sink::Bytes(bytes), Sink::Text)))
        }
        (Kind::Call, "to_writer") if is_stdout(node.arguments().next()) => Ok(node.last().map(Sink::Value)),
        (Kind::MethodCall, "send" | "feed" | "write_fmt" | "write_vectored" | "write_all_buf")
            if is_stdout(node.receiver()) =>
        {
            Err(Decline::at(node, "replies are written to standard output in a way that is not recognised"))
        }
        _ => Ok(None),
    }
}

/// The message among a format string and its arguments. Prose is no message.
fn printed<'a>(arguments: Vec<Node<'a>>) -> Option<Sink<'a>> {
    let (&format, &last) = (arguments.first().filter(|it| it.is(Kind::Str))?, arguments.last()?);
    let inside = format.name().trim_end().strip_prefix('{')?.strip_suffix('}')?;
    let is_name = inside.chars().all(|c| c.is_alphanumeric() || c == '_');
    match arguments.len() {
        2 if inside.is_empty() => Some(Sink::Text(last)),
        1 if is_name => Some(Sink::Captured(format, inside)),
        _ => (is_name || inside.contains("\"id\"")).then_some(Sink::Formatted(format, last)),
    }
}
