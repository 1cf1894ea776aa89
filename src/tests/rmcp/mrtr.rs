use super::{assert_judged, migrate, project, remedies};

const RMCP: &str = r#"rmcp = { version = "3.17", features = ["elicitation"] }"#;
const RULE: &str = "server-initiated-request";

/// A server with one tool. `ASK` in the body stands for a question.
fn server(body: &str, items: &str) -> String {
    let source = format!(
        "use rmcp::{{model::*, service::RequestContext, tool, tool_handler, tool_router, Peer, RoleServer, ServerHandler}};
struct Server {{ seen: Arc<Mutex<Vec<String>>>, names: std::collections::HashMap<String, u8>, store: Box<dyn Store>, last: Peer<RoleServer> }}
trait Store {{ fn find(&self) -> u8; }}
#[tool_router]
impl Server {{
    #[tool]
    async fn run(&self, name: String, peer: Peer<RoleServer>) -> Result<String, ErrorData> {{
{body}
        Ok(name)
    }}
}}
#[tool_handler]
impl ServerHandler for Server {{}}
{items}
fn main() {{ Server::new().serve(rmcp::transport::stdio()); }}
"
    );
    source.replace("ASK", "peer.elicit::<Form>(\"Sure?\").await")
}

#[test]
fn reads_and_local_work_before_a_question_are_migrated() {
    for body in [
        "let n = self.seen.lock().unwrap().len(); ASK;",
        "let mut parts = Vec::new(); parts.push(name.trim()); parts.sort(); ASK;",
        "let mut text = String::new(); writeln!(text, \"a\").ok(); text += \"b\"; ASK;",
        "let text = tokio::fs::read_to_string(&name).await.unwrap(); tracing::info!(size = text.len(), \"read\"); ASK;",
        "let started = std::time::Instant::now(); ASK; started.elapsed();",
        "let topic = request.clone().and_then(|mut map| map.remove(\"topic\")); ASK;",
        "tokio::select! { _ = peer.list_roots() => {}, _ = token.cancelled() => {} }",
        "let mut list = if name.is_empty() { vec![] } else { name.lines().collect() }; list.push(\"a\"); ASK;",
        "let mut text = String::new(); let mut file = std::fs::File::open(&name)?; file.read_to_string(&mut text); ASK;",
        "loop { if ASK.is_ok() { save(); return Ok(name); } }",
        "for _ in 0..3 { match ASK { Ok(_) => { save(); break; } Err(_) => continue } }",
        "ASK; std::fs::write(&name, \"x\");",
        "if name.is_empty() { std::fs::remove_file(\"x\"); return Ok(name); }\nASK;",
        "match name.len() { 0 => { self.seen.lock().unwrap().clear(); } _ => { ASK; } }",
        "let upper = |text: &str| text.to_uppercase(); upper(&name); ASK;",
        "let asked = peer.list_roots(); let size = name.len(); asked.await;",
        "audit(&name); // mcp-lint: repeatable\nASK;",
        "// mcp-lint: repeatable it is a read\nlet row = self.db\n.query(&name)\n.await;\nASK;",
    ] {
        assert_judged(RMCP, RULE, &server(body, ""));
    }
}

#[test]
fn whatever_is_not_known_to_be_repeatable_blocks() {
    for body in [
        "std::fs::write(&name, \"x\"); // blocks\nASK;",
        "self.seen.lock().unwrap().push(name.clone()); // blocks\nASK;",
        "let mut seen = self.seen.lock().unwrap();\nseen.push(name.clone()); // blocks\nASK;",
        "let mut count = self.count.lock().await;\n*count += 1; // blocks\nASK;",
        "let map = self.map.clone();\nmap.insert(1, 2); // blocks\nASK;",
        "self.seen.lock().map(|mut seen| seen.clear()); // blocks\nASK;",
        "let mut all = Vec::new();\nall.append(&mut self.seen.lock().unwrap()); // blocks\nASK;",
        "loop { if ASK.is_ok() {\nsave(); // blocks\nif name.is_empty() { continue; } break; } }",
        "loop { loop { if ASK.is_ok() {\nsave(); // blocks\nbreak; } } }",
        "loop { 'a: { if ASK.is_ok() {\nsave(); // blocks\nbreak 'a; } } }",
        "loop { if ASK.is_ok() {\nsave(); // blocks\nbreak; } }\nASK;",
        "self.client.get(&name).await; // blocks\nASK;",
        "other_crate::check(&name); // blocks\nASK;",
        "metrics::counter!(\"calls\"); // blocks\nASK;",
        "tracing::info!(n = %self.count.fetch_add(1, Relaxed)); // blocks\nASK;",
        "unsafe { COUNT } ; // blocks\nASK;",
        "for _ in 0..2 {\nASK;\nstd::fs::write(&name, \"x\"); // blocks\n}",
        "ASK;\nstd::fs::write(&name, \"x\"); // blocks\nASK;",
        "name.lines().for_each(audit::line); // blocks\nASK;",
        "tokio::join!(peer.list_roots(),\nself.db.save()); // blocks",
        "audit(&name); // mcp-lint: repeatable\naudit(&name); // blocks\nASK;",
        "tokio::spawn(async move { ASK }); // blocks",
        "self.last.list_roots().await; // blocks",
    ] {
        assert_judged(RMCP, RULE, &server(body, ""));
    }
}

#[test]
fn local_calls_are_followed() {
    let write = "std::fs::write(\"a\", \"b\");";
    for (body, items) in [
        ("even(2); ASK;", "fn even(n: u8) -> bool { n == 0 || !even(n - 1) }".to_owned()),
        ("outer(); // blocks\nASK;", format!("fn outer() {{ inner() }} fn inner() {{ {write} }}")),
        ("outer(); ASK;", format!("// mcp-lint: repeatable\nfn outer() {{ {write} }}")),
        ("self.store.find(); ASK;", "impl Store for A { fn find(&self) -> u8 { 1 } }".to_owned()),
        ("self.store.find(); // blocks\nASK;", format!("impl Store for A {{ fn find(&self) -> u8 {{ {write} 1 }} }}")),
        (
            "let _bill = Bill; // blocks\nASK;",
            format!("struct Bill; impl Drop for Bill {{ fn drop(&mut self) {{ {write} }} }}"),
        ),
        (
            "for _ in 0..2 {\nstep(&peer).await; // blocks\n}",
            format!("async fn step(peer: &Peer<RoleServer>) {{ ASK; {write} }}"),
        ),
        ("", "async fn unused(peer: &Peer<RoleServer>) { // blocks\nASK; }".to_owned()),
    ] {
        assert_judged(RMCP, RULE, &server(body, &items));
    }
}

#[test]
fn a_question_whose_text_changes_is_declined() {
    for body in [
        "let id = uuid::Uuid::new_v4(); // blocks\nlet text = format!(\"Create {id}?\");\npeer.elicit::<Form>(text).await;",
        "let list: Vec<_> = self.names.keys().cloned().collect(); // blocks\npeer.elicit::<Form>(list.join(\",\")).await;",
        "let now = chrono::Utc::now(); // blocks\nsay(&peer, now.to_string()).await;",
    ] {
        let helper = "async fn say(peer: &Peer<RoleServer>, text: String) { peer.elicit::<Form>(text).await; }";
        assert_judged(RMCP, RULE, &server(body, if body.contains("say(") { helper } else { "" }));
    }
}

#[test]
fn each_arm_of_a_written_hook_is_a_handler_of_its_own() {
    let source = "use rmcp::{model::*, service::RequestContext, RoleServer, ServerHandler};
impl ServerHandler for Server {
    async fn call_tool(&self, request: CallToolRequestParams, context: RequestContext<RoleServer>) -> Result<CallToolResponse, ErrorData> {
        match request.name.as_ref() {
            \"a\" => { save(); context.peer.list_roots().await; }
            _ => { context.peer.create_message(params).await; }
        }
    }
}
";
    let scratch = project(RMCP, source);
    let migrated = migrate(&scratch);
    assert!(migrated.contains("peer.list_roots()") && migrated.contains("peer.ask_model(params)"), "{migrated}");
    let module = scratch.read("src/mrtr.rs");
    assert!(!module.contains("ask_roots") && !module.contains("Elicit") && !module.contains("GetPrompt"), "{module}");
    assert!(module.contains("MCP_REQUEST_STATE_KEY"), "nothing shows that this server is on stdio");

    // Vouching later extends the module, and does not wrap the hook again.
    scratch.write("src/main.rs", migrated.replace("\"a\" =>", "// mcp-lint: repeatable\n\"a\" =>"));
    let migrated = migrate(&scratch);
    assert!(migrated.contains("peer.ask_roots()"), "{migrated}");
    assert_eq!((migrated.matches("mrtr::serve").count(), migrated.matches("mrtr::Ask").count()), (1, 1));
    let module = scratch.read("src/mrtr.rs");
    assert!(module.contains("fn ask_roots") && module.contains("fn ask_model"), "{module}");
    assert_eq!(remedies(&scratch, RULE), Vec::<serde_json::Value>::new());
}

#[test]
fn what_a_written_hook_does_before_its_router_counts() {
    let hook = "impl ServerHandler for Server {
    async fn call_tool(&self, request: CallToolRequestParams, context: RequestContext<RoleServer>) -> Result<CallToolResponse, ErrorData> {
        self.meter.charge().await; // blocks
        Self::tool_router().call(rmcp::handler::server::tool::ToolCallContext::new(self, request, context)).await
    }
}";
    let source = server("ASK;", "").replace("impl ServerHandler for Server {}", hook);
    assert_judged(RMCP, RULE, &source);
    assert_judged(RMCP, RULE, &source.replace("// blocks", "// mcp-lint: repeatable"));
}

#[test]
fn a_renamed_dependency_and_line_ends_carry_over() {
    let source = server("ASK;", "").replace("rmcp::", "mcp::").replace('\n', "\r\n");
    let scratch = project(r#"mcp = { package = "rmcp", version = "3.17" }"#, &source);
    for text in [migrate(&scratch), scratch.read("src/mrtr.rs")] {
        assert!(text.contains("mcp::") && !text.contains("rmcp::"), "{text}");
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    }
}

#[test]
fn the_programs_own_macros_are_judged_by_their_bodies() {
    let writing = "macro_rules! log { ($e:expr) => {{ std::fs::write(\"a\", \"b\"); $e }} }";
    for (body, items) in [
        ("text!(name); ASK;", "macro_rules! text { ($e:expr) => {{ let t = $e.to_string(); format!(\"{t}\") }} }"),
        ("log!(name); // blocks\nASK;", writing),
        ("log!(ASK); // blocks", writing),
        ("info!(self); // blocks\nASK;", "macro_rules! info { ($s:expr) => { *$s.count.borrow() += 1 } }"),
        (
            "sure(&peer).await;",
            "async fn sure(peer: &Peer<RoleServer>) { // blocks\nASK; }\nmacro_rules! s { ($p:expr) => { sure($p).await } }",
        ),
    ] {
        assert_judged(RMCP, RULE, &server(body, items));
    }
}

#[test]
fn a_change_through_a_reference_belongs_to_the_lender() {
    let items = "fn add(list: &mut Vec<String>) { list.push(String::new()); if list.len() < 2 { add(list) } }
type Locked<'a> = MutexGuard<'a, Vec<String>>;
fn locked() -> Locked<'static> { SEEN.lock().unwrap() }
fn note(mut out: impl Write) { writeln!(out); }
struct Form<'a> { step: usize, seen: &'a mut Vec<String>, all: Arc<dashmap::DashSet<u8>> }
impl Form<'_> { fn new() -> Self { Self::default() } fn advance(&mut self) { self.step += 1; } }";
    for body in [
        "let mut list = Vec::new(); add(&mut list); ASK;",
        "let mut form = Form::new(); form.advance(); ASK;",
        "let mut seen = self.seen.lock().unwrap();\nadd(&mut seen); // blocks\nASK;",
        "let mut form = Form::new();\nform.seen.clear(); // blocks\nASK;",
        "let mut form = Form::new();\nform.all.insert(1); // blocks\nASK;",
        "let mut seen = locked();\nseen.clear(); // blocks\nASK;",
        "note(&self.file); // blocks\nASK;",
        "Vec::clear(&mut self.seen.lock().unwrap()); // blocks\nASK;",
    ] {
        assert_judged(RMCP, RULE, &server(body, items));
    }
}

#[test]
fn each_blocked_caller_of_a_helper_is_named() {
    let body = "if name.is_empty() { first(); sure(&peer).await; }\nelse { second(); sure(&peer).await; }";
    let scratch = project(RMCP, &server(body, "async fn sure(peer: &Peer<RoleServer>) { ASK; }"));
    let report = scratch.run(&["check"]).stdout;
    assert!(report.contains("this blocks the rewrite for another caller"), "{report}");
}

#[test]
fn an_effect_added_in_front_of_a_migrated_question_is_reported() {
    let helpers = "async fn sure(peer: &Peer<RoleServer>) { ASK; }
fn audit() { std::fs::write(\"a\", \"b\"); }
// mcp-lint: repeatable
fn warm() { std::fs::write(\"a\", \"b\"); }";
    for question in ["ASK;", "sure(&peer).await;"] {
        let scratch = project(RMCP, &server(&format!("BEFORE;\n{question}\naudit();"), helpers));
        let migrated = migrate(&scratch);
        for (code, findings) in [
            ("name.len();", 0),
            ("let mut copy = self.seen.lock().unwrap().clone(); copy.push(name);", 0),
            ("audit(); // mcp-lint: repeatable", 0),
            ("warm();", 0),
            ("audit();", 1),
            ("std::fs::write(&name, \"x\");", 1),
            ("let mut count = self.count.lock().await; *count += 1;", 1),
        ] {
            scratch.write("src/main.rs", migrated.replace("BEFORE;", code));
            assert_eq!(remedies(&scratch, "mrtr-repeated-effect").len(), findings, "{code} before {question}");
        }
    }
}
