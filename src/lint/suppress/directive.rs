//! Reads one `mcp-lint:` comment.

use crate::diagnostic::{Rule, suggest};

pub const MARKER: &str = "mcp-lint:";
/// Vouches for a call before an MRTR question. The rewrites read it.
const REPEATABLE: &str = "repeatable";

#[derive(Debug, Default)]
pub struct Directive {
    pub rules: Vec<&'static Rule>,
    pub reason: String,
    /// What is wrong with the comment. The rules that could be read still count.
    pub mistakes: Vec<String>,
}

/// `None` for an ordinary comment. The text is what follows `//` or `#`.
pub fn parse(comment: &str) -> Option<Directive> {
    let body = comment.trim().strip_prefix(MARKER)?.trim_start();
    let (word, rest) = body.split_at(body.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(body.len()));
    if word == REPEATABLE {
        return None;
    }
    let list = rest.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let Some((names, reason)) = list.filter(|_| word == "allow") else {
        let mistake = "this comment cannot be read; the form is `mcp-lint: allow(rule) reason`".to_owned();
        return Some(Directive { mistakes: vec![mistake], ..Directive::default() });
    };
    let reason = reason.trim_start_matches([' ', '\t', '-', ':', '—']).to_owned();
    let mut directive = Directive { reason, ..Directive::default() };
    for name in names.trim().trim_end_matches(',').split(',').map(str::trim) {
        match suggest::rule(name) {
            Ok(rule) if directive.rules.iter().any(|known| known.name == rule.name) => {}
            Ok(rule) => directive.rules.push(rule),
            Err(_) if name.is_empty() => directive.mistakes.push("`allow()` needs the name of a rule".to_owned()),
            Err(mistake) => directive.mistakes.push(mistake),
        }
    }
    Some(directive)
}
