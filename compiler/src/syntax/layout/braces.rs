//! Repairs a file whose braces do not balance, by the indentation of its lines.
//!
//! Counting alone would blame the end of the file, and misread everything after the real mistake. Indentation is never
//! consulted when the braces do balance.

use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::token::{Kind, Token};

const TAB_WIDTH: usize = 4;

/// `tokens` with the missing braces added and the surplus ones dropped.
pub fn balance(tokens: Vec<Token>, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Token> {
    let (mut unclosed, mut unopened) = (0, 0);
    for token in &tokens {
        match token.kind {
            Kind::OpenBrace => unclosed += 1,
            Kind::CloseBrace if unclosed > 0 => unclosed -= 1,
            Kind::CloseBrace => unopened += 1,
            _ => {}
        }
    }
    if unclosed == 0 && unopened == 0 {
        return tokens;
    }
    let mut repair =
        Repair { unclosed, unopened, diagnostics, repaired: Vec::new(), open: Vec::new(), lines: Vec::new() };
    // The lexer has balanced the braces inside each string, so those are left alone.
    let mut open_strings = 0;
    let mut next_lines = tokens.iter().filter(|token| token.starts_line).peekable();
    for &token in &tokens {
        next_lines.next_if(|_| token.starts_line);
        if open_strings > 0 {
            repair.repaired.push(token);
        } else if repair.closes_too_early(token, next_lines.peek().copied(), text) {
            repair.drop_closer(token);
        } else {
            repair.take(token, text);
        }
        match token.kind {
            Kind::OpenQuote => open_strings += 1,
            Kind::CloseQuote => open_strings -= 1,
            _ => {}
        }
    }
    repair.repaired
}

struct Repair<'a> {
    /// How many `}` have yet to be added.
    unclosed: usize,
    /// How many `}` have yet to be given a partner, or dropped.
    unopened: usize,
    repaired: Vec<Token>,
    /// Each open brace, with the indent of its line.
    open: Vec<(Span, usize)>,
    /// The lines so far that no later line is level with or left of. Their indents grow.
    lines: Vec<Line>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

struct Line {
    indent: usize,
    /// The index of the first token of the next line, if that is indented further.
    body: Option<usize>,
}

impl Repair<'_> {
    /// Whether `token` is a `}` within a line, after which the next line is still indented as part of the block.
    fn closes_too_early(&self, token: Token, next_line: Option<&Token>, text: &str) -> bool {
        let is_suspect = token.kind == Kind::CloseBrace && !token.starts_line && self.unopened > 0;
        is_suspect
            && self.open.last().zip(next_line).zip(self.lines.last()).is_some_and(
                |((&(_, open_indent), next), line)| {
                    let next_indent = indent_at(text, next.span) + usize::from(next.kind == Kind::CloseBrace);
                    line.indent > open_indent && next_indent > open_indent
                },
            )
    }

    fn take(&mut self, token: Token, text: &str) {
        if token.kind == Kind::End {
            while !self.open.is_empty() {
                self.add_closer();
            }
        } else if token.starts_line && token.kind != Kind::Error {
            let indent = indent_at(text, token.span);
            self.close_blocks_left(token.kind, indent);
            let is_surplus = token.kind == Kind::CloseBrace
                && self.unopened > 0
                && self.open.last().is_none_or(|&(_, open_indent)| open_indent < indent);
            let body = self.start_line(indent);
            if is_surplus {
                return match body
                    .filter(|&body| self.repaired[..body].last().is_some_and(|end| may_open_block(end.kind)))
                {
                    Some(body) => self.add_opener(body, token),
                    None => self.drop_closer(token),
                };
            }
        }
        match token.kind {
            Kind::OpenBrace => self.open.push((token.span, self.lines.last().map_or(0, |line| line.indent))),
            Kind::CloseBrace if self.open.pop().is_none() => return self.drop_closer(token),
            _ => {}
        }
        self.repaired.push(token);
    }

    /// Records a new line, and gives the start of the indented lines under the previous one that is level with it.
    fn start_line(&mut self, indent: usize) -> Option<usize> {
        let outer = self.lines.partition_point(|line| line.indent < indent);
        let body = self.lines.get(outer).filter(|line| line.indent == indent).and_then(|line| line.body);
        self.lines.truncate(outer);
        if let Some(header) = self.lines.last_mut() {
            header.body.get_or_insert(self.repaired.len());
        }
        self.lines.push(Line { indent, body: None });
        body
    }

    /// Closes the blocks that a line which starts with `first` at `indent` cannot be part of.
    fn close_blocks_left(&mut self, first: Kind, indent: usize) {
        while let Some(&(brace, open_indent)) = self.open.last()
            && self.unclosed > 0
        {
            let is_empty = self.repaired.last().is_some_and(|last| last.span == brace);
            if indent > open_indent || (indent == open_indent && (first == Kind::CloseBrace || is_empty)) {
                break;
            }
            self.add_closer();
        }
    }

    fn add_closer(&mut self) {
        let (Some((brace, _)), Some(&last)) = (self.open.pop(), self.repaired.last()) else { return };
        self.unclosed = self.unclosed.saturating_sub(1);
        // Text that the lexer gave up on may have swallowed the brace.
        let was_swallowed = last.kind == Kind::Error;
        if !was_swallowed {
            self.diagnostics.push(
                Diagnostic::new(Code::UnbalancedBracket, brace, "this `{` is never closed")
                    .with_related(last.span.after(), "by the indentation, its `}` belongs after this line"),
            );
        }
        let place = last.span.after();
        self.repaired.push(Token::new(Kind::CloseBrace, place, false));
        if was_swallowed && !self.open.is_empty() {
            self.repaired.push(Token::new(Kind::Error, place, true));
        }
    }

    fn add_opener(&mut self, body: usize, closer: Token) {
        self.unopened -= 1;
        let place = self.repaired[body - 1].span.after();
        self.diagnostics.push(
            Diagnostic::new(Code::UnbalancedBracket, place, "a `{` is missing at the end of this line")
                .with_related(closer.span, "this `}` has no partner")
                .with_fix("add it", place, " {"),
        );
        self.repaired.insert(body, Token::new(Kind::OpenBrace, place, false));
        self.repaired.push(closer);
    }

    fn drop_closer(&mut self, closer: Token) {
        self.unopened = self.unopened.saturating_sub(1);
        let diagnostic = Diagnostic::new(Code::UnbalancedBracket, closer.span, "this `}` closes nothing");
        self.diagnostics.push(diagnostic.with_fix("remove it", closer.span, ""));
    }
}

fn may_open_block(end_of_line: Kind) -> bool {
    !matches!(end_of_line, Kind::OpenBrace | Kind::CloseBrace)
}

fn indent_at(text: &str, token: Span) -> usize {
    let blanks = text[..token.start as usize].bytes().rev().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|blank| if blank == b'\t' { TAB_WIDTH } else { 1 }).sum()
}
