//! `mcp-lint report` as a command. What the report says is tested beside it, in `output::report`.

use crate::support::{Scratch, testdata};

fn legacy_server() -> Scratch {
    Scratch::copy_of(&testdata("migrations/handrolled-server"))
}

#[test]
fn a_broken_project_gets_a_page_and_exit_status_0() {
    let run = legacy_server().run(&["report"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    assert!(run.stdout.starts_with("<!doctype html>"));
    assert!(run.stdout.contains("Not ready for MCP 2026-07-28") && run.stdout.contains("Cannot connect"));
}

#[test]
fn the_file_name_chooses_the_format_unless_the_flag_does() {
    let project = legacy_server();
    project.run(&["report", "-o", "plan.md"]);
    project.run(&["report", "-o", "page.md", "--format", "html"]);
    assert_eq!(project.read("plan.md"), project.run(&["report", "--format", "markdown"]).stdout);
    assert!(project.read("plan.md").starts_with("## ") && project.read("page.md").starts_with("<!doctype"));
}

#[test]
fn a_missing_input_is_exit_status_2_and_is_in_the_report() {
    let run = legacy_server().run(&["report", "--format", "markdown", ".", "gone.har"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("gone.har") && run.stdout.contains("`gone.har`"), "{}", run.stdout);
}

#[test]
fn the_report_never_overwrites_source() {
    let project = legacy_server();
    let source = project.read("src/main.rs");
    assert_eq!(project.run(&["report", "-o", "src/main.rs"]).code, 2);
    assert_eq!(project.read("src/main.rs"), source);
}

#[test]
fn source_and_traffic_are_joined_and_credentials_stay_out() {
    let capture = r#"
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","clientInfo":{"name":"old-host","version":"2"}}}
{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18","serverInfo":{"name":"handrolled-server","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"ping","params":{"_meta":{"token":"SECRET-1"}}}
"#;
    let project = legacy_server();
    project.write("traffic.jsonl", capture);
    let comment = project.run(&["report", "--format", "markdown"]).stdout;
    for expected in ["Source: `src/main.rs:", "Seen on the wire: `traffic.jsonl:4`", "`old-host 2` (1) | ✗ No"] {
        assert!(comment.contains(expected), "no {expected} in:\n{comment}");
    }
    assert!(!(comment + &project.run(&["report"]).stdout).contains("SECRET"));
}

#[test]
fn following_an_automatic_plan_changes_the_verdict() {
    let project = legacy_server();
    let comment = project.run(&["report", "--format", "markdown"]).stdout;
    assert!(comment.contains("run `mcp-lint check --fix --unsafe-fixes`"), "{comment}");
    assert!(comment.lines().any(|line| line.starts_with('+') && line.contains("server/discover")), "{comment}");
    project.run(&["check", "--fix", "--unsafe-fixes", "--allow-dirty"]);
    let after = project.run(&["report", "--format", "markdown"]).stdout;
    assert!(after.contains("| ✓ Works | ✓ Works | ✓ Works |"), "{after}");
}
