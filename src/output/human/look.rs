//! Colour and width.

use std::fmt::Display;
use std::io::IsTerminal;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use crate::diagnostic::Severity;

const MIN_WIDTH: usize = 40;
const MAX_WIDTH: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub color: bool,
    /// Where prose wraps.
    pub width: usize,
}

impl Look {
    /// For files and pipes.
    pub const PLAIN: Self = Self { color: false, width: MAX_WIDTH };

    /// Honours `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`.
    pub fn of(stream: impl RawStream + IsTerminal) -> Self {
        let size = IsTerminal::is_terminal(&stream).then(terminal_size::terminal_size).flatten();
        Self {
            color: AutoStream::auto(stream).current_choice() == ColorChoice::AlwaysAnsi,
            width: size.map_or(MAX_WIDTH, |(width, _)| usize::from(width.0).clamp(MIN_WIDTH, MAX_WIDTH)),
        }
    }

    pub fn level(self, severity: Severity, text: impl Display) -> String {
        let color = match severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note => AnsiColor::Cyan,
        };
        self.paint(color.on_default().bold(), text)
    }

    pub fn good(self, text: impl Display) -> String {
        self.paint(AnsiColor::Green.on_default().bold(), text)
    }

    pub fn bold(self, text: impl Display) -> String {
        self.paint(Style::new().bold(), text)
    }

    pub fn dim(self, text: impl Display) -> String {
        self.paint(Style::new().dimmed(), text)
    }

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}
