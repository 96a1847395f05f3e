//! Cuts text into tokens.
//!
//! A character that was plainly meant as another is reported, and then read as the one that was meant.

mod lookalike;
mod string;

use super::ast::{BinaryOperator, Comment, CommentKind};
use super::token::{Kind, Token};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::{FileId, Span};

/// The tokens of `text`, the last of which is [`Kind::End`], and its comments.
pub fn lex(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> (Vec<Token>, Vec<Comment>) {
    let mut lexer = Lexer {
        file,
        text,
        offset: 0,
        at_line_start: true,
        string_depth: 0,
        bytes_reread: 0,
        tokens: Vec::with_capacity(text.len() / 6),
        comments: Vec::new(),
        diagnostics,
    };
    if text.starts_with("#!") {
        lexer.line_comment();
    }
    while let Some(first) = lexer.peek() {
        lexer.token(first);
    }
    lexer.at_line_start = true;
    lexer.push(Kind::End, 0);
    (lexer.tokens, lexer.comments)
}

/// Whether `text` can be written as a name: an identifier that is not reserved.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word) && Kind::of_word(text) == Kind::Name
}

fn starts_word(character: char) -> bool {
    character == '_' || unicode_ident::is_xid_start(character)
}

fn continues_word(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    offset: usize,
    at_line_start: bool,
    /// How many strings are open around the offset.
    string_depth: usize,
    /// How far broken strings have been read in vain.
    bytes_reread: usize,
    tokens: Vec<Token>,
    comments: Vec<Comment>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn rest_of_line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The span of the next `length` bytes.
    fn span(&self, length: usize) -> Span {
        Span::new(self.file, self.offset..self.offset + length)
    }

    /// The length in bytes of the run of characters at the offset that satisfy `belongs`.
    fn run_length(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest().find(|character| !belongs(character)).unwrap_or(self.rest().len())
    }

    fn previous_kind(&self) -> Option<Kind> {
        self.tokens.last().map(|token| token.kind)
    }

    /// Makes a token of the next `length` bytes.
    fn push(&mut self, kind: Kind, length: usize) {
        self.tokens.push(Token::new(kind, self.span(length), self.at_line_start));
        self.at_line_start = false;
        self.offset += length;
    }

    /// Reads the token, comment or space that starts with `first`.
    fn token(&mut self, first: char) {
        let rest = self.rest();
        match first {
            ' ' | '\t' | '\x0C' => self.offset += rest.bytes().skip(1).take_while(|&byte| byte == b' ').count() + 1,
            '\n' => {
                self.at_line_start = true;
                self.offset += 1;
            }
            '/' if rest.starts_with("//") => self.line_comment(),
            '/' if rest.starts_with("/*") => self.block_comment(),
            '#' if self.foreign_length() => {}
            '#' => self.foreign_comment("#"),
            '-' if self.at_line_start && rest.starts_with("-- ") => self.foreign_comment("--"),
            '"' => self.string(),
            '0'..='9' => self.number(),
            '.' if starts_with_fraction(rest) && !self.previous_kind().is_some_and(Kind::ends_operand) => self.number(),
            _ if starts_word(first) => {
                let length = self.run_length(continues_word);
                self.push(Kind::of_word(&rest[..length]), length);
            }
            _ if self.foreign_operator() => {}
            _ => match punctuation(rest.as_bytes()) {
                Some((kind, length)) => self.push(kind, length),
                None => self.unexpected_character(first),
            },
        }
    }

    fn comment(&mut self, kind: CommentKind, length: usize) {
        self.comments.push(Comment { kind, span: self.span(length) });
        self.offset += length;
    }

    fn line_comment(&mut self) {
        let line = self.rest_of_line();
        let documents = self.at_line_start && line.starts_with("///") && !line.starts_with("////");
        self.comment(if documents { CommentKind::Documentation } else { CommentKind::Line }, line.len());
    }

    fn block_comment(&mut self) {
        let bytes = self.rest().as_bytes();
        let (mut length, mut depth) = (2, 1);
        while depth > 0 && length < bytes.len() {
            match bytes[length..] {
                [b'/', b'*', ..] => (length, depth) = (length + 2, depth + 1),
                [b'*', b'/', ..] => (length, depth) = (length + 2, depth - 1),
                _ => length += 1,
            }
        }
        self.at_line_start |= bytes[..length].contains(&b'\n');
        if depth == 0 {
            return self.comment(CommentKind::Block, length);
        }
        self.diagnostics.push(
            Diagnostic::new(Code::UnclosedText, self.span(2), "this comment is never closed")
                .with_help("end it with `*/`; comments nest, so each `/*` inside needs its own"),
        );
        self.push(Kind::Error, length);
    }

    /// Takes Lua's `#xs`, if the `#` stands where an operand is due and so starts no comment.
    fn foreign_length(&mut self) -> bool {
        let rest = &self.rest()[1..];
        let word = &rest[..rest.find(|next| !continues_word(next) && next != '.').unwrap_or(rest.len())];
        let name = word.split("..").next().unwrap_or(word);
        let is_colour = matches!(name.len(), 6 | 8) && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let may_end_line = |kind: Kind| {
            kind.only_starts_operand() || kind.is_closer() || matches!(kind, Kind::OpenBrace | Kind::Semicolon)
        };
        if self.at_line_start
            || self.previous_kind().is_none_or(may_end_line)
            || !name.starts_with(starts_word)
            || is_colour
        {
            return false;
        }
        let span = self.span(1 + name.len());
        let error = Diagnostic::new(Code::ForeignSyntax, span, "a length is written `xs.len()`, not `#xs`");
        self.diagnostics.push(match rest[name.len()..].starts_with(['(', '[']) {
            true => error,
            false => error.with_fix(format!("write `{name}.len()`"), span, format!("{name}.len()")),
        });
        self.push(Kind::Error, 1 + name.len());
        true
    }

    fn foreign_comment(&mut self, marker: &str) {
        let span = self.span(marker.len());
        let message = format!("a comment starts with `//`, not `{marker}`");
        self.diagnostics.push(Diagnostic::new(Code::ForeignSyntax, span, message).with_fix("write `//`", span, "//"));
        self.line_comment();
    }

    /// Takes everything that looks like part of one number. The parser finds out whether it is one.
    fn number(&mut self) {
        let rest = self.rest();
        let digits_end = |from: usize| {
            from + rest[from..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
        };
        let mut length = digits_end(0);
        // In `pair.0.1` there are two indices and no float.
        let is_index = matches!(self.previous_kind(), Some(Kind::Dot | Kind::QuestionDot));
        if !is_index && !rest.starts_with("0x") {
            if starts_with_fraction(&rest[length..]) {
                length = digits_end(length + 1);
            }
            if rest[..length].ends_with(['e', 'E'])
                && matches!(rest.as_bytes()[length..], [b'+' | b'-', b'0'..=b'9', ..])
            {
                length = digits_end(length + 1);
            }
        }
        self.push(Kind::Number, length);
    }

    /// Reads an operator of another language, if one is next.
    fn foreign_operator(&mut self) -> bool {
        let (length, meant) = match self.rest().as_bytes() {
            [b'=', b'=', b'=', ..] => (3, Kind::Operator(BinaryOperator::Equal)),
            [b'!', b'=', b'=', ..] => (3, Kind::Operator(BinaryOperator::NotEqual)),
            [b'~', b'=', ..] => (2, Kind::Operator(BinaryOperator::NotEqual)),
            [b'?', b':', b' ', ..] => (2, Kind::Operator(BinaryOperator::Coalesce)),
            [b':', b':', ..] => (2, Kind::Dot),
            [b'.', b'.', b'<', ..] => (3, Kind::Operator(BinaryOperator::Range)),
            _ => return false,
        };
        let (span, written, ours) = (self.span(length), &self.rest()[..length], meant.text());
        self.diagnostics.push(
            Diagnostic::new(Code::ForeignSyntax, span, format!("Gambol writes `{ours}`, not `{written}`")).with_fix(
                format!("write `{ours}`"),
                span,
                ours,
            ),
        );
        self.push(meant, length);
        true
    }
}

fn starts_with_fraction(text: &str) -> bool {
    matches!(text.as_bytes(), [b'.', b'0'..=b'9', ..])
}

/// The mark or operator at the start of `text`, and its length.
fn punctuation(text: &[u8]) -> Option<(Kind, usize)> {
    use BinaryOperator::*;
    let operator_or_compound = |operator: BinaryOperator| {
        let length = operator.as_str().len();
        match text.get(length) {
            Some(b'=') => (Kind::Compound(operator), length + 1),
            _ => (Kind::Operator(operator), length),
        }
    };
    let operator = |operator: BinaryOperator| (Kind::Operator(operator), operator.as_str().len());
    let mark = |kind: Kind| (kind, kind.text().len());
    Some(match text {
        [b'(', ..] => mark(Kind::OpenParen),
        [b')', ..] => mark(Kind::CloseParen),
        [b'[', ..] => mark(Kind::OpenBracket),
        [b']', ..] => mark(Kind::CloseBracket),
        [b'{', ..] => mark(Kind::OpenBrace),
        [b'}', ..] => mark(Kind::CloseBrace),
        [b',', ..] => mark(Kind::Comma),
        [b';', ..] => mark(Kind::Semicolon),
        [b':', ..] => mark(Kind::Colon),
        [b'@', ..] => mark(Kind::At),
        [b'~', ..] => mark(Kind::Tilde),
        [b'.', b'.', b'=', ..] => operator(RangeInclusive),
        [b'.', b'.', ..] => operator(Range),
        [b'.', ..] => mark(Kind::Dot),
        [b'?', b'?', ..] => operator_or_compound(Coalesce),
        [b'?', b'.', ..] => mark(Kind::QuestionDot),
        [b'?', ..] => mark(Kind::Question),
        [b'=', b'=', ..] => operator(Equal),
        [b'=', b'>', ..] => mark(Kind::FatArrow),
        [b'=', ..] => mark(Kind::Assign),
        [b'!', b'=', ..] => operator(NotEqual),
        [b'!', ..] => mark(Kind::Bang),
        [b'+', b'+', ..] => (Kind::Step(Add), 2),
        [b'+', ..] => operator_or_compound(Add),
        [b'-', b'-', rest @ ..] if lacks_operand(rest) => (Kind::Step(Subtract), 2),
        [b'-', b'>', ..] => mark(Kind::Arrow),
        [b'-', ..] => operator_or_compound(Subtract),
        [b'*', ..] => operator_or_compound(Multiply),
        [b'/', ..] => operator_or_compound(Divide),
        [b'%', ..] => operator_or_compound(Remainder),
        [b'^', ..] => operator_or_compound(BitXor),
        [b'&', b'&', ..] => operator(And),
        [b'&', ..] => operator_or_compound(BitAnd),
        [b'|', b'|', ..] => operator(Or),
        [b'|', ..] => operator_or_compound(BitOr),
        [b'<', b'<', ..] => operator_or_compound(ShiftLeft),
        [b'<', b'=', ..] => operator(LessEqual),
        [b'<', ..] => operator(Less),
        [b'>', b'>', b'=', ..] => (Kind::Compound(ShiftRight), 1),
        [b'>', b'>', ..] => (Kind::Operator(ShiftRight), 1),
        [b'>', b'=', ..] => (Kind::Operator(GreaterEqual), 1),
        [b'>', ..] => operator(Greater),
        _ => return None,
    })
}

/// Tells `lives--` from `a--b`, which subtracts a negated number.
fn lacks_operand(after: &[u8]) -> bool {
    let next = after.iter().find(|byte| !matches!(byte, b' ' | b'\t'));
    matches!(next, None | Some(b'\n' | b';' | b',' | b')' | b']' | b'}' | b'/'))
}
