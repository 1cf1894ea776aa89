//! Writes JSON without holding it all, and without raw characters that would steer a terminal.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::text::is_hidden;

/// A JSON array whose elements are made one at a time.
pub struct Each<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(EscapeHidden(out), value)?;
    writeln!(out)
}

/// serde_json escapes only the controls below U+0020. It writes whole characters, so each write is text.
struct EscapeHidden<'a>(&'a mut dyn Write);

impl Write for EscapeHidden<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const DELETE: u8 = 0x7f;
        if bytes.iter().all(|&byte| byte < DELETE) {
            self.0.write_all(bytes)?;
            return Ok(bytes.len());
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if is_hidden(c) { write!(self.0, "\\u{:04x}", u32::from(c))? } else { write!(self.0, "{c}")? }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
