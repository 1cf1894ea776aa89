//! Draws a location's code with miette.
//!
//! miette sees only the short excerpt, with control characters spelled out. Given a whole file it would print huge
//! lines, panic past column 65,535, pass escape bytes on and search the file again for every finding.

use std::fmt;
use std::io::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::Look;
use crate::diagnostic::{Location, Severity};
use crate::output::text;

/// Characters of each part of an excerpt: before, within and after the highlight.
const MAX_PART_CHARS: usize = 1000;

/// One handler for each severity, which colours the underline.
pub struct Snippets {
    error: GraphicalReportHandler,
    warning: GraphicalReportHandler,
    note: GraphicalReportHandler,
}

impl Snippets {
    pub fn new(look: Look) -> Self {
        let mut theme = if look.color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        theme.characters.underline = '━';
        theme.characters.underbar = '┯';
        theme.characters.vbar_break = '│';
        theme.styles.link = theme.styles.advice;
        let handler = |highlight| {
            let mut theme = theme.clone();
            theme.styles.highlights = vec![highlight];
            GraphicalReportHandler::new_themed(theme).without_primary_span_start()
        };
        let styles = &theme.styles;
        Self { error: handler(styles.error), warning: handler(styles.warning), note: handler(styles.advice) }
    }

    pub fn write(
        &self,
        location: &Location,
        severity: Severity,
        label: Option<&str>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let handler = match severity {
            Severity::Error => &self.error,
            Severity::Warning => &self.warning,
            Severity::Note => &self.note,
        };
        let mut drawn = String::new();
        handler.render_report(&mut drawn, &Snippet::new(location, label)).map_err(io::Error::other)?;
        // The first line is miette's headline, which is empty here.
        drawn.lines().skip(1).try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

#[derive(Debug)]
struct Snippet {
    place: String,
    code: String,
    first_line: usize,
    label: LabeledSpan,
}

impl Snippet {
    fn new(location: &Location, label: Option<&str>) -> Self {
        let excerpt = &location.excerpt;
        let start = excerpt.text.floor_char_boundary(excerpt.highlight.start);
        let end = excerpt.text.floor_char_boundary(excerpt.highlight.end).max(start);
        let parts = [&excerpt.text[..start], &excerpt.text[start..end], &excerpt.text[end..]];
        let [before, marked, after] = parts.map(|part| text::visible_lines(&text::clip(part, MAX_PART_CHARS)));
        Self {
            place: text::place(location),
            label: LabeledSpan::new(label.map(|label| text::visible(label).into_owned()), before.len(), marked.len()),
            code: format!("{before}{marked}{after}\n"),
            first_line: excerpt.first_line,
        }
    }
}

impl SourceCode for Snippet {
    fn read_span(&self, _: &SourceSpan, _: usize, _: usize) -> Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let (bytes, whole) = (self.code.as_bytes(), (0, self.code.len()).into());
        let (line, line_count) = (self.first_line.saturating_sub(1), self.code.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(self.place.clone(), bytes, whole, line, 0, line_count)))
    }
}

impl Diagnostic for Snippet {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(self.label.clone())))
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Snippet {}
