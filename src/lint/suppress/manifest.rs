//! The [`Layout`] of a manifest.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::layout::Layout;

pub fn layout(text: &str) -> Layout {
    let mut layout = Layout::default();
    let (mut table_start, mut entry_start, mut depth) = (None, None, 0_usize);
    for token in Source::new(text).lex() {
        let (kind, bytes) = (token.kind(), token.span().start()..token.span().end());
        match kind {
            TokenKind::Whitespace => {}
            TokenKind::Comment => layout.comments.push(bytes.start + "#".len()..bytes.end),
            TokenKind::Newline | TokenKind::Eof => {
                let entry = entry_start.take_if(|_| depth == 0).zip(layout.tokens.last());
                layout.nodes.extend(entry.map(|(start, last)| start..last.end));
            }
            _ => {
                if entry_start.is_none() && kind == TokenKind::LeftSquareBracket {
                    layout.nodes.extend(table_start.replace(bytes.start).map(|start| start..bytes.start));
                }
                entry_start.get_or_insert(bytes.start);
                match kind {
                    TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
                    TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
                    TokenKind::BasicString | TokenKind::LiteralString => layout.nodes.push(bytes.clone()),
                    _ => {}
                }
                layout.tokens.push(bytes);
            }
        }
    }
    layout.nodes.extend(table_start.map(|start| start..text.len()));
    layout.header_end = layout.tokens.first().map_or(text.len(), |first| first.start);
    layout
}
