//! Which code a comment is about, in Rust and in TOML alike.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use crate::diagnostic::SourceText;

/// All as byte ranges.
#[derive(Default)]
pub struct Layout {
    /// Line comments in order, without their `//` or `#`.
    pub comments: Vec<Range<usize>>,
    /// The code between comments and spaces, in order.
    pub tokens: Vec<Range<usize>>,
    /// Items, statements, expressions, tables and keys. They nest.
    pub nodes: Vec<Range<usize>>,
    /// A comment that starts before this offset is about the whole file.
    pub header_end: usize,
}

impl Layout {
    /// Each comment with the bytes that it covers, which include the comment.
    pub fn scopes(mut self, file: &SourceText) -> Vec<(Range<usize>, Range<usize>)> {
        self.nodes.sort_by_key(|node| (node.start, Reverse(node.end)));
        let widest_ending: HashMap<_, _> = self.nodes.iter().rev().map(|node| (node.end, node.start)).collect();
        let mut unopened = self.nodes.iter().peekable();
        let mut open = Vec::new();
        let mut scope_of = |comment: &Range<usize>| {
            if comment.start < self.header_end {
                return 0..file.text.len();
            }
            let line_start = file.line_range(file.line_of(comment.start)).start;
            let (before, after) =
                self.tokens.split_at(self.tokens.partition_point(|token| token.start < comment.start));
            let on_line = &before[before.partition_point(|token| token.end <= line_start)..];
            if let Some(first) = on_line.first() {
                // After code: its line, with whatever begins or ends there.
                let last = on_line.iter().rfind(|token| &file.text[(*token).clone()] != ",").unwrap_or(first);
                let start = widest_ending.get(&last.end).map_or(first.start, |&start| start.min(first.start));
                return start..self.end_of_widest_from(first.start).unwrap_or(0).max(comment.end);
            }
            let Some(next) = after.first() else { return line_start..comment.end };
            open.extend(std::iter::from_fn(|| unopened.next_if(|node| node.start < next.start)));
            while open.pop_if(|node| node.end <= next.start).is_some() {}
            // Nothing begins at a `.method()` of a chain, or after an attribute: take the rest of what is open.
            let end = self.end_of_widest_from(next.start).or(open.last().map(|node| node.end));
            line_start..end.unwrap_or(next.end)
        };
        self.comments.iter().map(|comment| (comment.clone(), scope_of(comment))).collect()
    }

    fn end_of_widest_from(&self, start: usize) -> Option<usize> {
        let widest = self.nodes.get(self.nodes.partition_point(|node| node.start < start))?;
        (widest.start == start).then_some(widest.end)
    }
}
