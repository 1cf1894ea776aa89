use pulldown_cmark::{Event, Options, Parser, Tag};

use super::super::markdown::MAX_BYTES;
use super::*;
use crate::diagnostic::{Problem, Suppressed, SuppressedBy};

const AWKWARD: [&str; 9] = [
    "\"><script>alert(1)</script>",
    "`<img src=x>` `` ` </details><img src=x>",
    "a | b \\| c \\\\| `d | e`",
    "x\n\n# heading\n```\n````\n<img src=x>",
    "[link](x) ![image](x) **bold** _slanted_ ~~struck~~ &lt;",
    "@someone #12 https://example.com www.example.com :smile:",
    "`a``b`@c`<img src=x>`",
    "\u{1b}[31m \u{202e}reversed\r<img src=x>",
    "\\",
];

/// The text in every place that a user's text can reach.
fn saturated(text: &str) -> Outcome {
    let remedies = [
        fix(Safety::Safe, text),
        Remedy::Sketch(text.to_owned()),
        Remedy::Declined { reason: text.to_owned(), blocker: Some(location(text, text)) },
    ];
    let mut findings: Vec<_> = remedies.iter().map(|remedy| with(remedy, in_server(text, "roots"))).collect();
    findings.push(on_wire(0, Side::Client, "roots", Severity::Warning));
    for finding in &mut findings {
        (finding.message, finding.location) = (text.to_owned(), location(text, text));
        finding.set_effect(text);
        finding.set_help(text);
        finding.relate(location(text, text), text);
    }
    let mut krate = server(text, Some(Era::Legacy));
    krate.server.as_mut().unwrap().explanation = text.to_owned();
    let mut captures = capture(&[(text, text, Era::Legacy)]);
    (captures[0].path, captures[0].unjudged) = (text.to_owned(), vec![text.to_owned()]);
    let by = SuppressedBy::Comment { reason: text.to_owned() };
    Outcome {
        suppressed: vec![Suppressed { finding: findings[0].clone(), by }],
        problems: vec![Problem::new(text, text)],
        captures,
        ..outcome(vec![krate, server("other", None)], findings)
    }
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
}

#[test]
fn text_adds_no_markup_to_the_page() {
    let skeleton = |text| {
        let page = render(Format::Html, &saturated(text));
        assert!(!page.contains(['\u{1b}', '\u{202e}']));
        // Backticks mark code, and a line of code is a span.
        let tags = page.split('<').map(|rest| rest.split([' ', '>']).next().unwrap().trim_start_matches('/'));
        tags.filter(|tag| !["code", "span", "mark"].contains(tag)).map(str::to_owned).collect::<Vec<_>>()
    };
    for text in AWKWARD {
        assert_eq!(skeleton(text), skeleton("plain"), "{text}");
    }
}

#[test]
fn text_adds_no_markup_to_the_comment() {
    let skeleton = |text| {
        let comment = render(Format::Markdown, &saturated(text));
        let markup = parse(&comment).filter(|event| !matches!(event, Event::Text(_) | Event::Code(_)));
        markup.map(|event| format!("{event:?}")).collect::<Vec<_>>()
    };
    for text in AWKWARD {
        assert_eq!(skeleton(text), skeleton("plain"), "{text}");
    }
}

#[test]
fn a_comment_keeps_text_whole_and_mentions_nobody() {
    let comment = render(Format::Markdown, &saturated("ask @someone about #12 | https://example.com"));
    let (mut in_block, mut spans) = (false, Vec::new());
    for event in parse(&comment) {
        match event {
            Event::Start(tag) => in_block = matches!(tag, Tag::CodeBlock(_)),
            Event::Text(text) if !in_block => assert!(!text.contains(['@', '#']) && !text.contains("://"), "{text}"),
            Event::Code(code) => spans.push(code.to_string()),
            _ => {}
        }
    }
    assert!(spans.contains(&"ask @someone about #12 | https://example.com:1".to_owned()), "{spans:?}");
}

#[test]
fn ten_thousand_findings_fit_a_comment_and_all_reach_the_page() {
    let names: Vec<_> = (0..500).map(|number| format!("{number}-{}", "long".repeat(50))).collect();
    let rules = crate::diagnostic::rule::all().iter().cycle();
    let remedy = fix(Safety::Safe, &"a line\n".repeat(5000));
    let findings = rules.zip(names.iter().cycle()).map(|(rule, name)| with(&remedy, in_server(name, &rule.name)));
    let crates = names.iter().map(|name| server(name, Some(Era::Legacy))).collect();
    let outcome = outcome(crates, findings.take(10_000).collect());

    let comment = render(Format::Markdown, &outcome);
    assert!(comment.len() <= MAX_BYTES, "{}", comment.len());
    assert!(comment.contains("Upgrade the SDK") && comment.contains("more, in the HTML report"));
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
    assert_eq!(render(Format::Html, &outcome).matches("<article").count(), 10_000);
}

#[test]
fn an_excerpt_is_marked_across_lines_and_loses_its_indentation() {
    let mut finding = in_server("a", "ping");
    finding.location = file("a.rs", "\r\n\t\tlet é = send(\r\n\t\t\t\"ping\");\r\n").locate(13..29);
    let page = render(Format::Html, &outcome(Vec::new(), vec![finding]));
    assert!(page.contains("<span data-line=\"2\">let é = <mark>send(</mark>\n</span>"), "{page}");
    assert!(page.contains("<span data-line=\"3\"><mark>\t&#34;ping&#34;</mark>);\n</span>"), "{page}");
}

#[test]
fn paired_backticks_mark_code() {
    let outcome = saturated("a `<b>` c `");
    assert!(render(Format::Html, &outcome).contains("a <code>&#60;b&#62;</code> c `"));
    assert!(render(Format::Markdown, &outcome).contains(r"a `<b>` c \`"));
}
