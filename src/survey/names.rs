//! Loose matching of the names that people give things.

use crate::rust::{Kind, Node};

/// Whether the name holds one of `parts`, which are lower case, whatever its own case and separators.
pub fn name_has(name: &str, parts: &[&str]) -> bool {
    let name = name.as_bytes();
    parts.iter().any(|part| {
        let first = part.as_bytes()[0];
        memchr::memchr2_iter(first, first.to_ascii_uppercase(), name).any(|start| {
            let mut letters = name[start..].iter().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
            part.bytes().all(|wanted| letters.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted)))
        })
    })
}

/// Whether an identifier or a one-word string in the code holds one of `parts`. Prose does not count.
pub fn says(code: Node<'_>, parts: &[&str]) -> bool {
    code.subtree().any(|node| name_has(node.name(), parts) && !(node.is(Kind::Str) && node.name().contains(' ')))
}

#[cfg(test)]
mod tests {
    use super::name_has;

    #[test]
    fn case_and_separators_do_not_matter() {
        for name in ["Mcp-Session-Id", "MCP_SESSION_ID", "sessionId", "no session id given"] {
            assert!(name_has(name, &["sessionid"]), "{name}");
        }
        assert!(!name_has("session", &["sessionid"]));
    }
}
