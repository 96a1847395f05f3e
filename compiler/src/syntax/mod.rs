//! From text to a syntax tree, in three steps.
//!
//! 1. The `lexer` cuts the text into tokens.
//! 2. The `layout` passes pair the brackets, repair missing braces, and mark the line ends that end a statement.
//! 3. The `parser` builds the [`ast`]. Thanks to step 2 it never backtracks, and always knows how far to skip.

pub mod ast;
mod layout;
mod lexer;
mod literal;
mod parser;
#[cfg(test)]
mod tests;
mod token;

pub use lexer::is_name;

use crate::diagnostics::{Code, Diagnostic};
use crate::source::{FileId, Names};

/// Parses `text`, the decoded contents of `file`. There is always a tree, whatever is added to `diagnostics`.
pub fn parse(file: FileId, text: &str, names: &mut Names, diagnostics: &mut Vec<Diagnostic>) -> ast::Ast {
    let mut found = Vec::new();
    let (tokens, comments) = lexer::lex(file, text, &mut found);
    let tokens = layout::arrange(tokens, text, &mut found);
    let tree = parser::parse(ast::Ast { file, comments, ..Default::default() }, text, &tokens, names, &mut found);
    forget_echoes_of_unclosed_text(text, &mut found);
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.append(&mut found);
    tree
}

/// A missing quote turns code into text and text into code, so what the grammar makes of that line means nothing.
fn forget_echoes_of_unclosed_text(text: &str, diagnostics: &mut Vec<Diagnostic>) {
    let unclosed = diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::UnclosedText);
    let lines: Vec<(usize, usize)> = unclosed
        .map(|diagnostic| {
            let (before, after) = text.split_at(diagnostic.span.start as usize);
            (before.rfind('\n').map_or(0, |end| end + 1), before.len() + after.find('\n').unwrap_or(after.len()))
        })
        .collect();
    diagnostics.retain(|diagnostic| {
        let offset = diagnostic.span.start as usize;
        let line = lines.get(lines.partition_point(|&(_, end)| end < offset));
        diagnostic.code == Code::UnclosedText || line.is_none_or(|&(start, _)| offset < start)
    });
}
