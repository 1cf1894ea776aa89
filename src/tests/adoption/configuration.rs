use super::*;

fn level_of(project: &Scratch, rule: &str) -> Vec<Value> {
    let document = json(project, &[]);
    let findings = document["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    findings.map(|finding| finding["severity"].clone()).collect()
}

#[test]
fn the_frozen_configuration_keeps_its_meaning() {
    let project = server();
    add_server(&project, "vendor/other/");
    project.write("mcp-lint.toml", format!("\u{feff}{}", sample("config-v1.toml").replace('\n', "\r\n")));
    assert!(level_of(&project, "initialize-handshake").is_empty());
    assert_eq!(level_of(&project, "hardcoded-protocol-version"), ["note"]);
    assert_eq!(level_of(&project, "ping"), ["warning"]);
    assert_eq!(level_of(&project, "logging"), ["error"]);
    assert_eq!(column(&project, &["--select", "initialize-handshake"], "/severity"), ["error"]);
}

#[test]
fn cargo_metadata_is_a_configuration() {
    for section in ["package", "workspace"] {
        let project = server();
        let table = format!("\n[{section}.metadata.mcp-lint]\nrules.ping = \"note\"\n");
        project.write("Cargo.toml", project.read("Cargo.toml") + &table);
        assert_eq!(level_of(&project, "ping"), ["note"]);
        project.write("mcp-lint.toml", "");
        assert_eq!(level_of(&project, "ping"), ["error"]);
    }
}

#[test]
fn the_nearest_configuration_governs_unless_one_is_given() {
    let project = Scratch::new();
    add_server(&project, "a/");
    add_server(&project, "b/");
    project.write("mcp-lint.toml", "rules.ping = 'note'");
    project.write("b/mcp-lint.toml", "compat = 'modern'\nrules.ping = 'warning'");
    assert_eq!(level_of(&project, "ping"), ["note", "warning"]);
    assert_eq!(column(&project, &["--select", "ping", "--config", "b/mcp-lint.toml"], "/severity"), ["warning"; 2]);
}

#[test]
fn an_excluded_file_stays_out_when_a_hook_names_it() {
    let project = Scratch::new();
    add_server(&project, "vendor/");
    project.write("mcp-lint.toml", "exclude = ['./vendor']").write("vendor/mcp-lint.toml", "never read");
    let run = project.run(&["vendor/src/lib.rs"]);
    assert!(run.code == 0 && run.stdout.contains("1 file excluded by configuration."), "{}", run.stdout);
}

#[test]
fn a_mistake_is_named_with_its_place_and_a_suggestion() {
    for (text, place, hint) in [
        ("\nexlude = []", ":2:1 ", "did you mean `exclude`?"),
        ("include_tests = true", ":1:1 ", "did you mean `include-tests`?"),
        ("[rules]\nsesion-id = 'off'", ":2:1 ", "did you mean `session-id`?"),
        ("[rules]\nping = 'warn'", ":2:8 ", "did you mean `warning`?"),
        ("[rules]\ncompat = 'dual'", ":2:1 ", "belongs above"),
        ("ping = 'off'", ":1:1 ", "belongs in the `rules` table"),
        ("exclude = 'vendor'", ":1:11 ", "a list of patterns"),
        ("exclude = ['{a']", ":1:12 ", "glob"),
        ("compat = ", ":1:10 ", "does not parse"),
    ] {
        let project = server();
        let run = project.write("mcp-lint.toml", text).run(&[]);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{text}");
        assert!(run.stderr.contains(&format!("mcp-lint.toml{place}")) && run.stderr.contains(hint), "{}", run.stderr);
    }
}
