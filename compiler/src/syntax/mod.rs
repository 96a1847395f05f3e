//! From text to a syntax tree, in three steps.
//!
//! 1. The `lexer` cuts the text into tokens.
//! 2. The `layout` passes pair the brackets, repair missing braces, and mark the line ends that end a statement.
//! 3. The `parser` builds the [`ast`]. Thanks to step 2 it never backtracks, and always knows how far to skip.

pub mod ast;
mod commands;
mod layout;
mod lexer;
mod literal;
mod parser;
mod prompt;
#[cfg(test)]
mod tests;
pub(crate) mod token;

pub(crate) use layout::ends_operand;
pub use lexer::is_name;
pub use prompt::{declares, doubtful_reading, is_unfinished};

use rustc_hash::FxHashSet;

use crate::diagnostics::{Code, Diagnostic};
use crate::limits::MAX_SYNTAX_ERRORS;
use crate::source::{FileId, Names};

/// The extension of a file of commands.
pub const CUES_EXTENSION: &str = "cues";
const PROMPT_PATH: &str = "<console ";

/// The path that marks a module as the input of a console with this number.
pub fn prompt_path(number: usize) -> String {
    format!("{PROMPT_PATH}{number}>")
}

/// The name of the task that the file at `path` is, if it is a `.cues` file.
pub fn cues_name(path: &str) -> Option<&str> {
    path.strip_suffix(CUES_EXTENSION)?.strip_suffix('.')?.rsplit('/').next()
}

fn is_prompt(path: &str) -> bool {
    path.starts_with(PROMPT_PATH) && path.ends_with('>')
}

/// Whether the module at `path`, with this `text`, is in the command form.
pub(crate) fn holds_commands(path: &str, text: &str) -> bool {
    cues_name(path).is_some() || is_prompt(path) && prompt::is_command(text)
}

/// Parses a module in the dialect that its `path` calls for.
pub fn parse_module(
    file: FileId,
    path: &str,
    text: &str,
    names: &mut Names,
    diagnostics: &mut Vec<Diagnostic>,
) -> ast::Ast {
    if let Some(name) = cues_name(path) {
        let mut tree = ast::Ast { file, dialect: ast::Dialect::Cues, ..Default::default() };
        commands::parse_cues(&mut tree, name, text, names, diagnostics);
        tree
    } else if is_prompt(path) {
        ast::Ast { dialect: ast::Dialect::Prompt, ..prompt::parse(file, text, names, diagnostics) }
    } else {
        parse(file, text, names, diagnostics)
    }
}

/// Parses `text`, the decoded contents of `file`. There is always a tree, whatever is added to `diagnostics`.
pub fn parse(file: FileId, text: &str, names: &mut Names, diagnostics: &mut Vec<Diagnostic>) -> ast::Ast {
    let (mut found, mut repairs) = (Vec::new(), Vec::new());
    let (tokens, comments) = lexer::lex(file, text, &mut found);
    let tokens = layout::arrange(tokens, text, &mut repairs);
    let tree = parser::parse(ast::Ast { file, comments, ..Default::default() }, text, &tokens, names, &mut found);
    if !found.is_empty() {
        forget_echoes(text, &mut found, &mut repairs);
    }
    found.append(&mut repairs);
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    if let Some(first_dropped) = found.get(MAX_SYNTAX_ERRORS).map(|diagnostic| diagnostic.span) {
        found.truncate(MAX_SYNTAX_ERRORS);
        let message = format!("this file has more than {MAX_SYNTAX_ERRORS} syntax errors; the rest are not shown");
        found.push(Diagnostic::new(Code::TooManyErrors, first_dropped, message).with_help("is it a Gambol file?"));
    }
    if found.is_empty() {
        layout::warn_of_missing_commas(&tokens, &mut found);
    }
    diagnostics.append(&mut found);
    tree
}

/// The tokens of `text`, with their brackets paired.
pub(crate) fn tokens(file: FileId, text: &str) -> Vec<token::Token> {
    layout::arrange(lexer::lex(file, text, &mut Vec::new()).0, text, &mut Vec::new())
}

/// The tokens of `text` that mean something. Formatting it, or editing its comments, leaves them as they are.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = lexer::lex(FileId(0), text, &mut Vec::new()).0;
    tokens.into_iter().map(|token| &text[token.span.range()]).filter(|word| !matches!(*word, "," | ";"))
}

/// Drops the errors that are only further signs of another on the same line.
fn forget_echoes(text: &str, found: &mut Vec<Diagnostic>, repairs: &mut Vec<Diagnostic>) {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line = |diagnostic: &Diagnostic| line_ends.partition_point(|&end| end < diagnostic.span.start as usize);
    let lines_with = |codes: &[Code]| -> FxHashSet<usize> {
        found.iter().filter(|diagnostic| codes.contains(&diagnostic.code)).map(line).collect()
    };
    // A misplaced brace upsets the grammar too, which knows better what it wanted.
    let misread = lines_with(&[Code::UnexpectedToken, Code::UnbalancedBracket, Code::UnclosedText]);
    // A missing quote turns code into text and text into code, so the rest of that line means nothing.
    let inside_out = lines_with(&[Code::UnclosedText]);
    repairs.retain(|repair| !misread.contains(&line(repair)));
    found.retain(|diagnostic| diagnostic.code == Code::UnclosedText || !inside_out.contains(&line(diagnostic)));
}
