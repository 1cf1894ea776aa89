use std::process::Stdio;

use super::*;

#[test]
fn check_is_the_default_command() {
    let project = server();
    let (bare, named) = (project.run(&[]), project.run(&["check", "."]));
    assert_eq!((bare.code, &bare.stdout, bare.stderr.as_str()), (1, &named.stdout, ""));
}

#[test]
fn the_exit_status_follows_fail_on_and_not_what_is_shown() {
    let project = server();
    let status = |args: &str| project.run(&args.split(' ').collect::<Vec<_>>()).code;
    assert_eq!(status("--select logging"), 1);
    assert_eq!(status("--select logging --min-severity error"), 1);
    assert_eq!(status("--select logging --fail-on error"), 0);
    assert_eq!(status("--select logging,ping --fail-on error"), 1);
    assert_eq!(status("--select ping --ignore ping"), 0);
    assert_eq!(status("--fail-on never"), 0);
    assert_eq!(status("--fail-on never missing.rs"), 2);
    assert_eq!(status("--select pnig"), 2);
}

#[test]
fn a_tree_without_mcp_is_not_called_clean() {
    let project = Scratch::new();
    project.write("main.rs", "fn main() {}\n");
    let run = project.run(&[]);
    assert_eq!((run.code, run.stdout.as_str()), (0, "No MCP code or traffic found in 1 file.\n"));
    assert_eq!(json(&project, &[])["summary"]["mcp_found"], false);
}

#[test]
fn a_broken_file_is_named_once_and_the_rest_is_checked() {
    let project = server();
    project.write("src/lib.rs", sample("server.rs") + "mod broken;\n");
    project.write("src/broken.rs", "fn list() {\n    let method = \"tools/list\" 1;\n}\n");
    let human = project.run(&[]).stdout;
    assert_eq!(human.matches("src/broken.rs:2:31 does not parse").count(), 1, "{human}");
    assert!(human.contains("error[ping]") && human.contains("1 input could not be fully checked."), "{human}");
    for format in ["concise", "json", "sarif", "github", "gitlab"] {
        assert!(project.run(&["--format", format]).stderr.contains("src/broken.rs:2:31"), "{format}");
    }
}

#[test]
fn results_go_to_the_output_file_but_never_over_source() {
    let project = server();
    let run = project.run(&["--format", "concise", "-o", "results"]);
    assert_eq!((run.stdout.as_str(), project.read("results")), ("", project.run(&["--format", "concise"]).stdout));
    assert_eq!(project.run(&["-o", "src/lib.rs"]).code, 2);
    assert_eq!(project.read("src/lib.rs"), sample("server.rs"));
    assert!(project.run(&["-o", "no/such/folder"]).stderr.contains("no/such/folder cannot be written"));
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let project = server();
    for (args, status) in [(&["check"][..], 1), (&["--format", "sarif"], 1), (&["completions", "zsh"], 0)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.command();
        command.args(args).stdin(Stdio::null()).stderr(closed.try_clone().unwrap()).stdout(closed);
        assert_eq!(command.status().unwrap().code(), Some(status), "{args:?}");
    }
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let project = server();
    let coloured = |variables: &[&str]| {
        let mut command = project.command();
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!coloured(&[]) && coloured(&["CLICOLOR_FORCE"]) && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(Scratch::new().run(&["completions", shell]).stdout.contains("min-severity"), "{shell}");
    }
}
