//! The formatter.
//!
//! It works on tokens and asks the tree only what each one is for, so it cannot lose a comment or respell a literal.
//! Spaces, indents and separators have one right form. Where lines break is the author's choice, within the rules of
//! `breaks`: that keeps a table of numbers a table, and a one-line handler on its line.
//!
//! | Step | Does |
//! |---|---|
//! | `pieces` | cuts the text into pieces, each with its role and the comments in front of it |
//! | `breaks` | settles which pieces start a line, and which separators stay |
//! | `print` | writes the lines, and tells which are too long |

mod breaks;
mod pieces;
mod print;

use crate::diagnostics::{Code, Diagnostic};
use crate::source::{FileId, Names, Span};
use crate::syntax::{self, ast::Ast};

/// A line with more characters of code than this is broken, if it holds a block or a list.
const MAX_WIDTH: usize = 120;

/// Formats `text`, whose lines end with `\n`. Text that does not parse is refused with its syntax errors, whose spans
/// lie in `file`.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut names = Names::default();
    let tree = parse(file, text, &mut names)?;
    let mut pieces = pieces::cut(text, &tree);
    let formatted = loop {
        breaks::settle(&mut pieces);
        let page = print::print(&pieces);
        if !breaks::wrap(&mut pieces, &page.long_lines) {
            break page.text;
        }
    };
    // A formatter's mistake would change a program behind its author's back, so each result is checked.
    if formatted == text || parse(file, &formatted, &mut names).is_ok_and(|again| shape(&again) == shape(&tree)) {
        return Ok(formatted);
    }
    let message = "formatting would change the meaning of this file, which is a bug in Gambol";
    Err(vec![Diagnostic::new(Code::CompilerBug, Span::new(file, 0..0), message)])
}

fn parse(file: FileId, text: &str, names: &mut Names) -> Result<Ast, Vec<Diagnostic>> {
    let mut diagnostics = Vec::new();
    let tree = syntax::parse(file, text, names, &mut diagnostics);
    diagnostics.retain(Diagnostic::is_error);
    if diagnostics.is_empty() { Ok(tree) } else { Err(diagnostics) }
}

/// All that a tree holds, but for its spans.
fn shape(tree: &Ast) -> String {
    let whole = format!("{tree:?}");
    whole.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect()
}
