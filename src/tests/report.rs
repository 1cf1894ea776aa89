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
