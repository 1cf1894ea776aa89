//! One pass over the bytes before syn sees them. It refuses what would overflow the stack or
//! the memory, and blanks comments and test modules, which are half of most files and cost the most to parse.

use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

/// Tokens on the deepest path through an expression or type. Long chains count like nesting.
const MAX_DEPTH: usize = 8192;
/// syn needs some hundred bytes for each.
const MAX_TOKENS: usize = 2_000_000;

/// The text with spaces for what need not be parsed, or the offset at which it passes a limit and what to say.
pub fn code_only(text: &str, include_tests: bool) -> Result<String, (usize, String)> {
    let mut scan =
        Scan { text: text.as_bytes(), code: text.as_bytes().to_vec(), at: 0, groups: vec![Group::default()] };
    if text.starts_with("#!") && !text[2..].trim_start().starts_with('[') {
        scan.blank_until(scan.line_end());
    }
    let (mut test_module, mut tokens) = (None, 0);
    while let Some(&byte) = scan.text.get(scan.at) {
        let start = scan.at;
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => scan.at += 1,
            b'/' if scan.text.get(start + 1) == Some(&b'/') => scan.blank_until(scan.line_end()),
            b'/' if scan.text.get(start + 1) == Some(&b'*') => match scan.block_comment_end() {
                Some(end) => scan.blank_until(end),
                // The lexer reports it.
                None => break,
            },
            b'(' | b'[' | b'{' => {
                scan.open(test_module == Some(start));
                tokens += 1;
            }
            b')' | b']' | b'}' => scan.close(byte),
            _ => {
                if byte == b'#' && !include_tests {
                    test_module = test_module_body(&text[start..]).map(|brace| start + brace).or(test_module);
                }
                scan.token(byte);
                tokens += 1;
            }
        }
        if scan.groups.len() > MAX_DEPTH || scan.group().depth() > MAX_DEPTH {
            return Err((start, format!("nests deeper than the limit of {MAX_DEPTH} tokens")));
        }
        if tokens > MAX_TOKENS {
            return Err((start, format!("is longer than the limit of {MAX_TOKENS} tokens")));
        }
    }
    Ok(String::from_utf8(scan.code).expect("whole characters were replaced by ASCII"))
}

/// The offset of the brace in `#[cfg(test)] mod name {`, which may have further conditions and attributes.
fn test_module_body(text: &str) -> Option<usize> {
    let mut rest = Some(text).filter(|it| it.starts_with("#[cfg(test)]") || it.starts_with("#[cfg(all(test,"))?;
    while rest.starts_with("#[") {
        rest = rest.split_once(']')?.1.trim_start();
    }
    let rest =
        rest.strip_prefix("mod ")?.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c.is_whitespace());
    rest.starts_with('{').then(|| text.len() - rest.len())
}

/// An upper bound on the recursion within one pair of delimiters.
#[derive(Default)]
struct Group {
    /// Tokens since the last separator.
    run: usize,
    /// `<` and `|`, whose lists hold commas that end nothing.
    open_lists: usize,
    deepest_in_run: usize,
    deepest: usize,
    after_block: bool,
    blank_from: Option<usize>,
}

impl Group {
    fn depth(&self) -> usize {
        self.deepest.max(self.run + self.open_lists + self.deepest_in_run)
    }

    fn end_run(&mut self) {
        self.deepest = self.depth();
        (self.run, self.deepest_in_run) = (0, 0);
    }

    fn end_statement(&mut self) {
        self.end_run();
        self.open_lists = 0;
    }
}

struct Scan<'a> {
    text: &'a [u8],
    code: Vec<u8>,
    at: usize,
    /// Never empty: the file itself is the first.
    groups: Vec<Group>,
}

impl Scan<'_> {
    fn group(&mut self) -> &mut Group {
        self.groups.last_mut().expect("the file's own group is never closed")
    }

    fn open(&mut self, is_test_module: bool) {
        self.at += 1;
        self.group().run += 1;
        self.groups.push(Group { blank_from: is_test_module.then_some(self.at), ..Group::default() });
    }

    fn close(&mut self, delimiter: u8) {
        if self.groups.len() > 1
            && let Some(inner) = self.groups.pop()
        {
            inner.blank_from.inspect(|&start| self.blank(start..self.at));
            let outer = self.group();
            outer.deepest_in_run = outer.deepest_in_run.max(inner.depth());
            outer.after_block = delimiter == b'}';
        }
        self.at += 1;
    }

    fn token(&mut self, first: u8) {
        let start = self.at;
        self.at = self.token_end(first).min(self.text.len());
        let token = &self.text[start..self.at];
        let group = self.group();
        let starts_statement = (is_word(first) || first == b'#') && !matches!(token, b"else" | b"as" | b"in");
        if std::mem::take(&mut group.after_block) && starts_statement {
            group.end_statement();
        }
        match token {
            b";" | b"=>" => group.end_statement(),
            b"," => group.end_run(),
            b"<" | b"|" => group.open_lists += 1,
            b">" => (group.run, group.open_lists) = (group.run + 1, group.open_lists.saturating_sub(1)),
            _ => group.run += 1,
        }
    }

    fn token_end(&self, first: u8) -> usize {
        let rest = &self.text[self.at..];
        self.at
            + match first {
                b'"' => quoted_length(rest),
                b'\'' => char_length(rest),
                b'=' | b'-' if rest.get(1) == Some(&b'>') => 2,
                _ if is_word(first) => {
                    let word = rest.iter().position(|&byte| !is_word(byte)).unwrap_or(rest.len());
                    let is_prefix = matches!(&rest[..word], b"r" | b"br" | b"cr");
                    word + if is_prefix { raw_length(&rest[word..]) } else { 0 }
                }
                _ => 1,
            }
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length)
    }

    fn block_comment_end(&self) -> Option<usize> {
        let (mut at, mut open) = (self.at + 2, 1);
        while open > 0 {
            at += memchr2(b'/', b'*', self.text.get(at..)?)?;
            match self.text.get(at..at + 2)? {
                b"/*" => (open, at) = (open + 1, at + 2),
                b"*/" => (open, at) = (open - 1, at + 2),
                _ => at += 1,
            }
        }
        Some(at)
    }

    fn blank_until(&mut self, end: usize) {
        self.blank(self.at..end);
        self.at = end;
    }

    fn blank(&mut self, bytes: Range<usize>) {
        self.code[bytes].fill(b' ');
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn quoted_length(literal: &[u8]) -> usize {
    let mut at = 1;
    while let Some(skipped) = literal.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        at += skipped + 1;
        if literal[at - 1] == b'"' {
            return at;
        }
        at += 1;
    }
    literal.len()
}

/// 1 for a lifetime's apostrophe. Only ASCII characters could be mistaken for code.
fn char_length(literal: &[u8]) -> usize {
    match literal {
        [_, b'\\', _, rest @ ..] => memchr(b'\'', rest).map_or(literal.len(), |length| length + 4),
        [_, _, b'\'', ..] => 3,
        [_, rest @ ..] => {
            let wide = rest.iter().take(4).take_while(|byte| !byte.is_ascii()).count();
            if wide > 0 && rest.get(wide) == Some(&b'\'') { wide + 2 } else { 1 }
        }
        [] => 0,
    }
}

/// The length of `#"…"#`; 0 if it is not a raw string.
fn raw_length(rest: &[u8]) -> usize {
    let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
    if rest.get(hashes) != Some(&b'"') {
        return 0;
    }
    let closer = [b"\"", &rest[..hashes]].concat();
    memmem::find(&rest[hashes + 1..], &closer).map_or(rest.len(), |length| length + 2 * closer.len())
}
