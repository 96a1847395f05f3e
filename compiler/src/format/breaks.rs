//! Where lines break, and which separators stay.
//!
//! A block is either all on one line, or has its braces and each of its entries on lines of their own; the branches of
//! one `if` go together. A list is opened up if its first entry starts a line: then its closer starts one too, after a
//! comma. Every other line break stays where the author put it.

use std::ops::Range;

use super::pieces::{Group, Piece, Role};
use crate::syntax::token::{Kind, PIPES};

/// Brings the breaks and separators into line with the rules. Doing it again changes nothing.
pub fn settle(pieces: &mut [Piece]) {
    join_stray_pieces(pieces);
    let is_tall = tall_blocks(pieces);
    for index in 0..pieces.len() {
        let in_tall_block = pieces[index].parent.is_none_or(|opener| is_tall[opener]);
        match pieces[index].role {
            Role::Open(Group::Block) if is_tall[index] => open_up(pieces, index),
            Role::Open(Group::Block) => {}
            Role::Open(group) => settle_list(pieces, index, group),
            Role::Separator if separates_entries(pieces, index) => {
                let next = &mut pieces[index + 1];
                let is_last = matches!(next.role, Role::Close(_) | Role::End | Role::Separator);
                if in_tall_block && !is_last {
                    start_line(next);
                }
                // A line that starts with `||` would carry on the one before.
                pieces[index].is_dropped = is_last || (in_tall_block && next.kind != PIPES);
            }
            Role::Keyword
                if pieces[index].kind == Kind::Else
                    && pieces[index - 1].parent.is_some_and(|branch| is_tall[branch]) =>
            {
                join(&mut pieces[index]);
            }
            _ => {}
        }
    }
}

/// Opens up the outermost block or list of each line in `long_lines`. Tells whether any line had one.
pub fn wrap(pieces: &mut [Piece], long_lines: &[Range<usize>]) -> bool {
    let mut has_changed = false;
    for line in long_lines {
        let (mut index, mut candidates) = (line.start, Vec::new());
        while index < line.end {
            let closer = pieces[index].closer;
            let can_open = closer < line.end
                && match pieces[index].role {
                    Role::Open(Group::Block) => !is_empty(pieces, index),
                    Role::Open(Group::List) => commas(pieces, index).any(|comma| comma + 1 < closer),
                    _ => false,
                };
            candidates.extend(can_open.then_some(index));
            index = if can_open { closer } else { index + 1 };
        }
        let worth = |&opener: &usize| (pieces[opener].role == Role::Open(Group::Block), pieces[opener].closer - opener);
        let Some(opener) = candidates.into_iter().max_by_key(worth) else { continue };
        if pieces[opener].role == Role::Open(Group::List) {
            for comma in commas(pieces, opener).collect::<Vec<_>>() {
                start_line(&mut pieces[comma + 1]);
            }
        }
        open_up(pieces, opener);
        has_changed = true;
    }
    has_changed
}

/// Moves up what never starts a line.
fn join_stray_pieces(pieces: &mut [Piece]) {
    for index in 1..pieces.len() {
        let is_stray = match (pieces[index].role, pieces[index].parent) {
            (Role::Close(Group::Block), Some(opener)) => is_empty(pieces, opener),
            (Role::Close(_), Some(opener)) => opener + 1 == index || !pieces[opener + 1].starts_line(),
            (Role::Separator, _) => true,
            _ => pieces[index].kind == Kind::OpenBrace,
        };
        if is_stray {
            join(&mut pieces[index]);
        }
    }
}

/// For each piece, whether it opens a block that takes several lines.
fn tall_blocks(pieces: &[Piece]) -> Vec<bool> {
    let mut is_tall = vec![false; pieces.len()];
    let mut last_break = 0;
    for (index, piece) in pieces.iter().enumerate() {
        if piece.starts_line() {
            last_break = index;
        }
        if let (Role::Close(Group::Block), Some(opener)) = (piece.role, piece.parent) {
            is_tall[opener] = last_break > opener;
        }
    }
    let branches = || pieces.iter().enumerate().filter_map(|(index, piece)| Some((piece.earlier_branch?, index)));
    branches().for_each(|(earlier, later)| is_tall[later] |= is_tall[earlier]);
    branches().rev().for_each(|(earlier, later)| is_tall[earlier] |= is_tall[later]);
    is_tall
}

fn settle_list(pieces: &mut [Piece], opener: usize, group: Group) {
    let closer = pieces[opener].closer;
    if closer <= opener + 1 {
        return;
    }
    if pieces[opener + 1].starts_line() {
        open_up(pieces, opener);
    }
    let wants_comma = group == Group::Single || (group == Group::List && pieces[closer].starts_line());
    let last = &mut pieces[closer - 1];
    match last.kind {
        Kind::Comma => last.is_dropped = !wants_comma,
        _ => last.gains_comma = wants_comma,
    }
}

/// Whether this separator does what a line end would. A comma at the top of a file stands between bases.
fn separates_entries(pieces: &[Piece], index: usize) -> bool {
    match pieces[index].parent {
        Some(opener) => pieces[opener].role == Role::Open(Group::Block) && !separates_bases(pieces, index),
        None => pieces[index].kind == Kind::Semicolon,
    }
}

/// The parser takes a type's declaration inside another, and leaves it to the checker to object.
fn separates_bases(pieces: &[Piece], index: usize) -> bool {
    let siblings =
        pieces[..index].iter().rev().take_while(|piece| piece.kind != Kind::CloseBrace && !piece.starts_line());
    pieces[index].kind == Kind::Comma
        && siblings.take(MAX_BASE_PIECES).any(|piece| piece.kind == Kind::Colon && piece.role == Role::Infix)
}

/// How far back [`separates_bases`] looks, so that a long line of variants takes linear time.
const MAX_BASE_PIECES: usize = 100;

fn commas<'p>(pieces: &'p [Piece], opener: usize) -> impl Iterator<Item = usize> + 'p {
    (opener..pieces[opener].closer)
        .filter(move |&index| pieces[index].kind == Kind::Comma && pieces[index].parent == Some(opener))
}

fn is_empty(pieces: &[Piece], opener: usize) -> bool {
    let closer = pieces[opener].closer;
    pieces[opener + 1..closer].iter().all(|piece| piece.role == Role::Separator && piece.comments.is_empty())
        && pieces[closer].comments.is_empty()
}

fn open_up(pieces: &mut [Piece], opener: usize) {
    let closer = pieces[opener].closer;
    let first = (opener + 1..closer).find(|&index| pieces[index].role != Role::Separator).unwrap_or(closer);
    start_line(&mut pieces[first]);
    pieces[closer].line_ends = 1;
}

fn start_line(piece: &mut Piece) {
    if !piece.starts_line() {
        piece.line_ends = 1;
    }
}

/// A comment in between keeps the piece where it is.
fn join(piece: &mut Piece) {
    if piece.comments.is_empty() {
        piece.line_ends = 0;
    }
}
