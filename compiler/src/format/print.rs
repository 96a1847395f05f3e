//! Writes pieces as lines: their indents, the spaces between them, and their comments.

use std::ops::Range;

use super::MAX_WIDTH;
use super::pieces::{Group, Piece, Role};
use crate::syntax::token::Kind;

const INDENT: &str = "    ";

/// A formatted file.
pub struct Page {
    pub text: String,
    /// The pieces of each line whose code is too wide.
    pub long_lines: Vec<Range<usize>>,
}

#[derive(Default)]
struct Line<'a> {
    code: String,
    /// The `//` comment after the code.
    remark: Option<&'a str>,
    pieces: Range<usize>,
}

pub fn print(pieces: &[Piece]) -> Page {
    let mut lines: Vec<Line> = Vec::new();
    // For each piece, the indent of its line; for an opener, the indent of its closer.
    let mut levels = vec![0; pieces.len()];
    let mut level = 0;
    let mut previous: Option<&Piece> = None;
    let mut owed_line_ends = 0;
    for (index, piece) in pieces.iter().enumerate() {
        let inside = piece.parent.map_or(0, |opener| levels[opener] + 1);
        let is_closer = matches!(piece.role, Role::Close(_));
        let own = match piece.role {
            Role::Close(_) => inside - 1,
            _ if piece.kind == Kind::OpenBrace => piece.header.map_or(inside, |header| levels[header]),
            _ if piece.kind == Kind::Else && piece.role == Role::Keyword => {
                pieces[index - 1].parent.map_or(inside, |branch| levels[branch])
            }
            _ => inside + usize::from(previous.is_some_and(|previous| continues(previous, piece))),
        };
        let mut may_be_blank = previous.is_some_and(|previous| !matches!(previous.role, Role::Open(_)));
        let mut is_spaced =
            previous.is_some_and(|previous| is_spaced(previous, piece)) || would_be_a_float(&pieces[..=index]);
        for comment in &piece.comments {
            let line_ends = comment.line_ends.max(std::mem::take(&mut owed_line_ends));
            match lines.last_mut().filter(|_| line_ends == 0) {
                Some(line) if comment.text.starts_with("//") => line.remark = Some(comment.text),
                Some(line) => line.code.extend([if line.code.ends_with(['(', '[']) { "" } else { " " }, comment.text]),
                None => {
                    level = if is_closer { inside } else { own };
                    start_line(&mut lines, level, may_be_blank && line_ends > 1, index).code.push_str(comment.text);
                    may_be_blank = true;
                }
            }
            is_spaced = piece.role != Role::Separator && (!is_closer || piece.kind == Kind::CloseBrace);
        }
        if piece.is_dropped {
            owed_line_ends = owed_line_ends.max(piece.line_ends);
            continue;
        }
        let line_ends = piece.line_ends.max(std::mem::take(&mut owed_line_ends));
        let line = match lines.last_mut().filter(|_| line_ends == 0) {
            _ if piece.role == Role::End => break,
            Some(line) => {
                line.code.extend(is_spaced.then_some(' '));
                line
            }
            None => {
                level = own;
                start_line(&mut lines, level, may_be_blank && line_ends > 1 && !is_closer, index)
            }
        };
        line.code.push_str(piece.text);
        line.code.extend(piece.gains_comma.then_some(','));
        line.pieces.end = index + 1;
        levels[index] = piece.header.map_or(level, |header| levels[header]);
        previous = Some(piece);
    }
    let long = lines.iter().filter(|line| width(&line.code) > MAX_WIDTH && !line.code.contains('\n'));
    Page { long_lines: long.map(|line| line.pieces.clone()).collect(), text: with_remarks(&lines) }
}

fn start_line<'l, 'a>(lines: &'l mut Vec<Line<'a>>, level: usize, after_blank: bool, piece: usize) -> &'l mut Line<'a> {
    lines.extend(after_blank.then(Line::default));
    lines.push_mut(Line { code: INDENT.repeat(level), remark: None, pieces: piece..piece })
}

/// Joins the lines. The remarks of lines that follow one another start in one column.
fn with_remarks(lines: &[Line]) -> String {
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| a.remark.is_some() && b.remark.is_some()) {
        let column = run.iter().map(|line| width(&line.code)).max().unwrap_or(0) + 1;
        for line in run {
            text.push_str(&line.code);
            if let Some(remark) = line.remark {
                text.extend(std::iter::repeat_n(' ', column - width(&line.code)));
                text.push_str(remark);
            }
            text.push('\n');
        }
    }
    text
}

fn width(code: &str) -> usize {
    code.rsplit('\n').next().unwrap_or_default().chars().count()
}

/// Whether a line that starts with `piece` is the rest of an entry, and not a new one.
fn continues(previous: &Piece, piece: &Piece) -> bool {
    matches!(piece.role, Role::Infix | Role::Link | Role::Colon)
        || matches!(previous.role, Role::Infix | Role::Link | Role::Colon | Role::Close(Group::Bars))
        || (previous.kind == Kind::Comma && previous.parent.is_none())
        || (previous.kind == Kind::And && previous.role == Role::Keyword)
}

/// Whether the last pieces are `1. 0`, which is a part of a number, and not the `1.0` that it would be without its space.
fn would_be_a_float(pieces: &[Piece]) -> bool {
    let is_number = |piece: &Piece| piece.text.starts_with(|first: char| first.is_ascii_digit());
    matches!(pieces, [.., before, whole, dot, part]
        if is_number(whole) && dot.text == "." && is_number(part) && before.role != Role::Link)
}

fn is_spaced(left: &Piece, right: &Piece) -> bool {
    match (left.role, right.role) {
        // `||` would join this line to the one before, and `??` is an operator.
        (Role::Open(Group::Bars), Role::Close(_)) => true,
        (Role::Postfix, _) if left.kind == Kind::Question && right.text.starts_with(['?', '.']) => true,
        (_, Role::Separator) => false,
        _ if left.kind == Kind::OpenBrace || matches!(right.kind, Kind::OpenBrace | Kind::CloseBrace) => true,
        (Role::Open(_) | Role::Prefix | Role::Link, _) => false,
        (_, Role::Close(_) | Role::Postfix | Role::Link | Role::Colon) => false,
        (Role::Close(Group::Bars), _) | (_, Role::Open(Group::Bars)) => true,
        (Role::Word | Role::Close(_) | Role::Postfix, Role::Open(_)) => false,
        _ => true,
    }
}
