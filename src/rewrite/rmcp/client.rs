//! A client's `serve` to discovery with a legacy fallback.

use super::hooks::MULTI_ROUND;
use super::{Rmcp, imports, is_from_rmcp, template, type_name};
use crate::diagnostic::{Finding, Remedy, Safety};
use crate::protocol::Side;
use crate::rewrite::module::Module;
use crate::rewrite::patch::Patch;
use crate::rewrite::{Decline, node_at};
use crate::rust::{Flag, Kind, Node, Program};
use crate::survey::Survey;

const TEMPLATE: &str = include_str!("templates/discovery.rs");
/// Calls and hooks that work only after a handshake. With a dual-era server they would stop working.
const LEGACY_CALLS: [&str; 4] = ["subscribe", "unsubscribe", "set_level", "notify_roots_list_changed"];
const LEGACY_HOOKS: [&str; 5] = [
    "on_tool_list_changed",
    "on_prompt_list_changed",
    "on_resource_list_changed",
    "on_resource_updated",
    "on_logging_message",
];
/// Settings of a `Command` that cannot be read back, and so would be lost on the second start.
const UNCOPYABLE: [&str; 9] =
    ["env_clear", "uid", "gid", "groups", "pre_exec", "process_group", "creation_flags", "arg0", "raw_arg"];

pub fn attach(survey: &Survey<'_>, findings: &mut [Finding]) {
    let (program, krate) = (survey.program, survey.krate);
    let is_wanted = |it: &Finding| matches!(it.rule.name.as_str(), "initialize-handshake" | "input-required-unhandled");
    let Some(rmcp) = Rmcp::of(program, krate).filter(|_| findings.iter().any(is_wanted)) else { return };
    let upgrade = (rmcp.version.major < 3).then(|| super::upgrade::first_step(findings));
    let mut openings = Vec::new();
    for finding in findings.iter_mut().filter(|it| is_wanted(it) && !it.fallback) {
        let Some(node) = node_at(program, krate, &finding.location) else { continue };
        let call = if node.is(Kind::Path) { node.parent().unwrap_or(node) } else { node };
        if let Some(peer) = borrowed_peer(program, call) {
            let mut patch = Patch::default();
            drop_peer(&mut patch, peer);
            finding.remedy = Some(patch.finish("Call through the service, which retries", Safety::Unsafe));
        } else if call.called_name().starts_with("serve") {
            if let Some(declined @ Remedy::Declined { .. }) = &upgrade {
                finding.remedy = Some(declined.clone());
                continue;
            }
            match check_crate(&rmcp).and_then(|()| child_process(&rmcp, call)) {
                Ok(child) => openings.push((finding, call, child)),
                Err(decline) => finding.remedy = Some(decline.into()),
            }
        }
    }
    if openings.is_empty() {
        return;
    }
    let sites: Vec<_> = openings.iter().map(|(_, call, child)| (*call, *child)).collect();
    let remedy = upgrade.unwrap_or_else(|| migrate(&rmcp, &sites).unwrap_or_else(Remedy::from));
    openings.into_iter().for_each(|(finding, ..)| finding.remedy = Some(remedy.clone()));
}

fn check_crate(rmcp: &Rmcp<'_>) -> Result<(), Decline> {
    let program = rmcp.program;
    if rmcp.version.major == 3 && rmcp.is_before(3, 4, 1) {
        let reason = "before rmcp 3.4.1 the fallback misses some legacy servers; run `cargo update rmcp` first";
        return Err(Decline::at_location(rmcp.dependency.declared.location(), reason));
    }
    let on_client = |call: &Node<'_>| {
        let ty = call.receiver().and_then(|it| program.type_of(it));
        ty.map_or(call.text().contains("RequestParam"), |ty| {
            is_from_rmcp(&ty.def) || call.text().contains("RequestParam")
        })
    };
    let call =
        LEGACY_CALLS.iter().find_map(|name| rmcp.calls_of(name).filter(|it| it.is(Kind::MethodCall)).find(on_client));
    let is_client_hook = |it: &Node<'_>| {
        it.parent().and_then(Node::implemented_trait).is_some_and(|it| it.short_name() == "ClientHandler")
    };
    let hook = || LEGACY_HOOKS.iter().find_map(|name| program.functions_named(rmcp.krate, name).find(is_client_hook));
    let ping = || {
        rmcp.nodes_near("PingRequest")
            .find(|it| it.is(Kind::Path) && it.name().ends_with("ClientRequest::PingRequest") && !it.has(Flag::Pattern))
    };
    if let Some(legacy) = call.or_else(hook).or_else(ping) {
        let reason = format!(
            "`{}` works only after the handshake, and would stop working with dual-era servers",
            legacy.short_name()
        );
        return Err(Decline::at(legacy, reason));
    }
    match requests(rmcp).find(|call| is_on_peer(program, *call) && borrowed_peer(program, *call).is_none()) {
        Some(call) => {
            Err(Decline::at(call, "a `Peer` takes `input_required` for an error; call through the running service"))
        }
        None => Ok(()),
    }
}

fn requests<'a>(rmcp: &Rmcp<'a>) -> impl Iterator<Item = Node<'a>> {
    MULTI_ROUND.iter().flat_map(|hook| rmcp.calls_of(hook.name)).filter(|call| call.is(Kind::MethodCall))
}

fn is_on_peer<'a>(program: &'a Program, call: Node<'a>) -> bool {
    let Some(receiver) = call.receiver() else { return false };
    let ty = program.type_of(receiver).filter(|ty| is_from_rmcp(&ty.def));
    ty.is_some_and(|ty| matches!(ty.name(), "Peer" | "ServerSink") && ty.sdk_side() != Some(Side::Server))
        || program.origin(receiver).called_name() == "peer"
}

/// The `.peer()` in `service.peer().call_tool(..)`.
fn borrowed_peer<'a>(program: &'a Program, call: Node<'a>) -> Option<Node<'a>> {
    let is_request = MULTI_ROUND.iter().any(|hook| hook.name == call.name());
    call.receiver()
        .filter(|it| is_request && it.is(Kind::MethodCall) && it.name() == "peer" && program.callee(*it).is_none())
}

fn drop_peer(patch: &mut Patch, peer: Node<'_>) {
    let service = peer.receiver().unwrap_or(peer);
    patch.splice(&peer.file.source, service.range().end..peer.range().end, "");
}

/// The `TokioChildProcess::new` that makes the call's transport. `None` for Streamable HTTP.
fn child_process<'a>(rmcp: &Rmcp<'a>, serve: Node<'a>) -> Result<Option<Node<'a>>, Decline> {
    let program = rmcp.program;
    let transport = serve.arguments().nth(usize::from(serve.is(Kind::Call))).unwrap_or(serve);
    if type_name(program, transport).is_some_and(|it| it == "StreamableHttpClientTransport") {
        return Ok(None);
    }
    let restart = "a legacy server may exit on `server/discover`, and";
    let mut value = transport;
    while let Some(variable) = value.chain().last().and_then(|start| program.resolve_to(start, Kind::Bind)) {
        let binding = variable.parent().filter(|it| it.is(Kind::Let) && it.child(Kind::Type).is_none());
        let Some(next) = binding.and_then(Node::initializer).filter(|_| program.uses_of(variable).count() == 1) else {
            break;
        };
        value = next;
    }
    let is_unwrapping = |it: Node<'a>| {
        !it.is(Kind::MethodCall) || ["unwrap", "expect", "map_err", "context", "with_context"].contains(&it.name())
    };
    let path =
        value.chain().last().filter(|it| it.is(Kind::Call) && value.chain().all(is_unwrapping)).and_then(Node::first);
    let is_child = |path: &Node<'a>| {
        path.short_name() == "new" && super::item_of(program, *path).is_some_and(|it| it == "TokioChildProcess")
    };
    let Some(path) = path.filter(is_child) else {
        return Err(Decline::at(
            transport,
            format!("{restart} only a plain `TokioChildProcess::new` can be started again"),
        ));
    };
    let wrapped = || rmcp.nodes_near("CommandWrap").find(|it| it.is(Kind::Path) && it.name().contains("CommandWrap"));
    match UNCOPYABLE.iter().find_map(|name| rmcp.calls_of(name).find(|it| it.file.mentions("Command"))).or_else(wrapped)
    {
        Some(setting) => {
            Err(Decline::at(setting, format!("{restart} this setting cannot be copied for the second start")))
        }
        None => Ok(Some(path)),
    }
}

fn migrate<'a>(rmcp: &Rmcp<'a>, sites: &[(Node<'a>, Option<Node<'a>>)]) -> Result<Remedy, Decline> {
    let calls: Vec<Node<'a>> = sites.iter().map(|(call, _)| *call).collect();
    let children: Vec<Node<'a>> = sites.iter().filter_map(|(_, child)| *child).collect();
    let module = Module::place(rmcp.program, &calls, "discovery")?;
    let mut patch = Patch::default();
    module.create(
        &mut patch,
        &rmcp.code(&template::render(TEMPLATE, if children.is_empty() { &[] } else { &["child"] })),
    );
    for &call in &calls {
        module.import(&mut patch, call);
        let callee = call.first().filter(|_| call.is(Kind::Call));
        let transport = call.arguments().nth(usize::from(callee.is_some())).unwrap_or(call);
        patch.insert(&call.file.source, transport.range().end, &format!(", {}::lifecycle()", module.name));
        match (callee, call.called_name()) {
            (None, "serve") => patch.rename(call, "serve_with_lifecycle"),
            (Some(path), "serve_client") => patch.rename(path, &rmcp.code("rmcp::serve_client_with_lifecycle")),
            (Some(path), "serve_client_with_ct") => {
                patch.rename(path, &rmcp.code("rmcp::service::serve_client_with_lifecycle_and_ct"))
            }
            (None, _) => {
                let service = call.receiver().unwrap_or(call);
                let function = rmcp.code("rmcp::service::serve_client_with_lifecycle_and_ct(");
                patch.insert(&call.file.source, service.range().start, &function);
                patch.splice(&call.file.source, service.range().end..transport.range().start, ", ");
            }
            _ => return Err(Decline::at(call, "this way to open a client cannot be rewritten")),
        }
    }
    for &path in &children {
        patch.rename(path, &format!("{}::ServerProcess::new", module.name));
    }
    update_imports(rmcp, &mut patch, &calls, &children);
    requests(rmcp).filter_map(|call| borrowed_peer(rmcp.program, call)).for_each(|peer| drop_peer(&mut patch, peer));
    Ok(patch.finish("Open with `server/discover`, and fall back to the handshake", Safety::Unsafe))
}

fn update_imports<'a>(rmcp: &Rmcp<'a>, patch: &mut Patch, calls: &[Node<'a>], children: &[Node<'a>]) {
    for &call in calls {
        let (source, is_here) = (&call.file.source, |it: &&Node<'a>| it.file.id == call.file.id);
        let is_private = |it: &Node<'a>| it.is(Kind::Import) && it.parent().is_some_and(|it| !it.has(Flag::Public));
        // The import of a name that only the rewritten code used.
        let orphan = |name: &str, rewritten: usize| {
            call.definitions(name).find(is_private).filter(|_| imports::bare_uses(&source.text, name) <= rewritten)
        };
        let made = |name: &str| calls.iter().filter(is_here).filter(|it| it.called_name() == name).count();
        let bare_children = children.iter().filter(is_here).filter(|it| it.name().starts_with("Tokio")).count();
        let functions =
            ["serve_client", "serve_client_with_ct"].into_iter().filter_map(|name| orphan(name, made(name)));
        let mut unused: Vec<Node<'a>> = functions.chain(orphan("TokioChildProcess", bare_children)).collect();
        let methods = [".serve(", ".serve_with_ct(", ".into_dyn("].map(|it| source.text.matches(it).count());
        let extension =
            orphan("ServiceExt", 0).filter(|_| methods.iter().sum::<usize>() == made("serve") + made("serve_with_ct"));
        match extension {
            Some(old) if made("serve") > 0 => patch.replace(old, "ClientServiceExt"),
            None if call.name() == "serve" => patch.import(call, &rmcp.code("rmcp::ClientServiceExt")),
            _ => unused.extend(extension),
        }
        imports::extents(&unused).into_iter().for_each(|range| patch.splice(source, range, ""));
    }
}
