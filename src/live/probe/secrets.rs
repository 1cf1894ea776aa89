//! Keeps what the user gave us out of the capture and our messages, even when the server repeats it.

use std::cmp::Reverse;

use serde::de::IgnoredAny;

use crate::protocol::{header, meta, method, revision};

const MASK: &str = "[redacted]";
/// Shorter text turns up by chance, and masking it would garble the server's answers.
const MIN_LENGTH: usize = 6;

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds a value and its parts, such as the token of `Bearer TOKEN` or of `--key=TOKEN`.
    pub fn add(&mut self, value: &str) {
        let parts = value.split([' ', '=', ';', ',', '"', '\'']).chain([value]);
        let secret = |part: &&str| part.len() >= MIN_LENGTH && !is_vocabulary(part);
        self.0.extend(parts.filter(secret).map(str::to_owned));
        self.0.sort_by_key(|secret| Reverse(secret.len()));
    }

    pub fn mask_text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Masks a message or an event stream, and leaves alone all that the rules read.
    pub fn mask_messages(&self, text: &str) -> String {
        let mask_line = |line: &str| match line.strip_prefix("data:") {
            Some(data) => format!("data:{}", self.mask_json(data).unwrap_or_else(|| self.mask_text(data))),
            None if line.trim_end() == "event: message" => line.to_owned(),
            None => self.mask_text(line),
        };
        self.mask_json(text).unwrap_or_else(|| text.split_inclusive('\n').map(mask_line).collect())
    }

    /// Masks within string values only. Working on the text keeps every other byte as the server sent it.
    fn mask_json(&self, json: &str) -> Option<String> {
        serde_json::from_str::<IgnoredAny>(json).ok()?;
        let (mut masked, mut rest) = (String::new(), json);
        while let Some(start) = rest.find('"') {
            let mut literals = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<IgnoredAny>();
            literals.next()?.ok()?;
            let (literal, after) = rest[start..].split_at(literals.byte_offset());
            masked += &rest[..start];
            masked +=
                &if after.trim_start().starts_with(':') { literal.to_owned() } else { self.mask_literal(literal) };
            rest = after;
        }
        Some(masked + rest)
    }

    fn mask_literal(&self, literal: &str) -> String {
        match serde_json::from_str::<String>(literal) {
            Ok(text) if is_vocabulary(&text) || !self.0.iter().any(|secret| text.contains(secret)) => {
                literal.to_owned()
            }
            Ok(text) => serde_json::Value::from(self.mask_text(&text)).to_string(),
            // Half of a surrogate pair.
            Err(_) => self.mask_text(literal),
        }
    }
}

fn is_vocabulary(text: &str) -> bool {
    const WORDS: [&str; 11] = [
        meta::COMPLETE,
        meta::INPUT_REQUIRED,
        header::EVENT_STREAM,
        "application/json",
        "public",
        "private",
        "object",
        "string",
        "integer",
        "boolean",
        "Bearer",
    ];
    WORDS.contains(&text) || revision::is_known(text) || method::is_known(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(secret: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add(secret);
        secrets.mask_messages(text)
    }

    #[test]
    fn a_repeated_token_is_masked_however_it_is_escaped() {
        assert_eq!(masked("Bearer ab/cd/ef", r#"{"m": "bad ab\/cd\/ef"}"#), r#"{"m": "bad [redacted]"}"#);
        assert_eq!(masked("--key=abcdef", "data: [\"abcdef\"]\n\n"), "data: [\"[redacted]\"]\n\n");
        assert_eq!(masked("abcdef", "using abcdef"), "using [redacted]");
    }

    #[test]
    fn the_protocol_survives_a_secret_that_resembles_it() {
        let message = r#"{"result":{"ttlMs":3600000,"cacheScope":"private","supportedVersions":["2026-07-28"]}}"#;
        for secret in ["result", "3600000", "private", "2026-07-28", "2026-07"] {
            assert_eq!(masked(secret, message), message);
        }
    }
}
