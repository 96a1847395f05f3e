//! The command form: calls written as in a shell, one to a line, as `.cues` files and the console have them.
//!
//! A line becomes an ordinary call. A plain word becomes a string that is listed in [`Ast::words`], which tells the
//! checker to read it as whatever the parameter takes.

use std::ops::Range;

use super::ast::*;
use super::is_name;
use super::token::Kind;
use crate::diagnostics::{Code, Diagnostic};
use crate::limits::{MAX_NESTING, MAX_SYNTAX_ERRORS};
use crate::source::{Names, Span};

/// Parses a `.cues` file, as one task called `name`.
pub(super) fn parse_cues(ast: &mut Ast, name: &str, text: &str, names: &mut Names, found: &mut Vec<Diagnostic>) {
    let whole = Span::new(ast.file, 0..text.len());
    let statements = parse_commands(ast, text, names, found);
    if !is_name(name) {
        let message = format!("a `.cues` file is a task named after the file, and `{name}` is not a name");
        found.push(
            Diagnostic::new(Code::InvalidModulePath, whole.before(), message).with_help("use letters, digits and `_`"),
        );
    }
    let function = Function {
        is_task: true,
        keyword: whole.before(),
        name: Name { symbol: names.intern(name), span: whole.before() },
        generics: Vec::new(),
        parameters: Vec::new(),
        result: None,
        body: Some(Block { statements, span: whole }.add_to(ast)),
    };
    ast.add_item(DeclarationKind::Function(function), whole);
}

pub(super) fn parse_commands(
    ast: &mut Ast,
    text: &str,
    names: &mut Names,
    found: &mut Vec<Diagnostic>,
) -> Vec<StatementId> {
    ast.has_commands = true;
    let most_errors = found.len() + MAX_SYNTAX_ERRORS;
    let mut reader = Reader { text, at: 0, ast, names, found };
    let mut groups: Vec<Vec<StatementId>> = Vec::new();
    while reader.at < text.len() && reader.found.len() < most_errors {
        match (reader.command(), groups.last_mut()) {
            (Some((Some(_), command)), Some(group)) => group.push(command),
            (Some((Some(and), _)), None) => {
                reader.error(Code::Misplaced, and, "`and` has no command before it to join")
            }
            (Some((None, command)), _) => groups.push(vec![command]),
            (None, _) => {}
        }
        // The line end.
        reader.at += 1;
    }
    let join = |group: Vec<StatementId>| match group[..] {
        [first, .., last] => {
            let span = ast[first].span.to(ast[last].span);
            let branches = group.into_iter().map(|command| as_branch(ast, command)).collect();
            Statement { kind: StatementKind::Group(branches), span }.add_to(ast)
        }
        _ => group[0],
    };
    groups.into_iter().map(join).collect()
}

/// A `bg` can be a branch only inside a `do`.
fn as_branch(ast: &mut Ast, command: StatementId) -> StatementId {
    let span = ast[command].span;
    match ast[command].kind {
        StatementKind::Expr(expr) if matches!(ast[expr].kind, ExprKind::Background(_)) => {
            let block = Block { statements: vec![command], span }.add_to(ast);
            let block = ast.add_expr(ExprKind::Do(block), span);
            Statement { kind: StatementKind::Expr(block), span }.add_to(ast)
        }
        _ => command,
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    ast: &'a mut Ast,
    names: &'a mut Names,
    found: &'a mut Vec<Diagnostic>,
}

/// The length of the name that `text` starts with, or 0.
fn name_length(text: &str) -> usize {
    let starts = text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first));
    if starts { text.len() - text.trim_start_matches(unicode_ident::is_xid_continue).len() } else { 0 }
}

/// The length of the dotted name that `text` starts with, or 0.
pub(super) fn path_length(text: &str) -> usize {
    let mut length = name_length(text);
    for _ in 0..MAX_NESTING {
        match text[length..].strip_prefix('.').map(name_length) {
            Some(more) if length > 0 && more > 0 => length += 1 + more,
            _ => break,
        }
    }
    length
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.ast.file, range)
    }

    fn error(&mut self, code: Code, span: Span, message: &str) {
        self.found.push(Diagnostic::new(code, span, message));
    }

    fn take(&mut self, length: usize) -> Span {
        self.at += length;
        self.span(self.at - length..self.at)
    }

    /// Skips blanks, continued line ends and a comment, and tells whether the line has another word.
    fn has_word(&mut self) -> bool {
        loop {
            let rest = self.rest().trim_start_matches(|blank: char| blank.is_whitespace() && blank != '\n');
            self.at = self.text.len() - rest.len();
            // A `#` in front of a word is text, as in a colour, unless it starts the line.
            let starts_line =
                || self.text[..self.at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|it| it == '\n');
            let is_remark = |after: &str| after.chars().next().is_none_or(char::is_whitespace) || starts_line();
            if rest.starts_with("\\\n") {
                self.at += 2;
            } else if rest.starts_with("//") || rest.strip_prefix('#').is_some_and(is_remark) {
                let span = self.take(rest.find('\n').unwrap_or(rest.len()));
                self.ast.comments.push(Comment { kind: CommentKind::Line, span });
            } else {
                return !rest.is_empty() && !rest.starts_with('\n');
            }
        }
    }

    fn bare_length(&self) -> usize {
        self.rest().find(char::is_whitespace).unwrap_or(self.rest().len())
    }

    fn keyword(&mut self, word: &str) -> Option<Span> {
        (self.has_word() && self.rest()[..self.bare_length()] == *word).then(|| self.take(word.len()))
    }

    /// Reads up to the line end, and gives the command there with its `and`.
    fn command(&mut self) -> Option<(Option<Span>, StatementId)> {
        let (and, background) = (self.keyword("and"), self.keyword("bg"));
        if !self.has_word() {
            background
                .or(and)
                .into_iter()
                .for_each(|word| self.error(Code::UnexpectedToken, word, "a command must follow this"));
            return None;
        }
        if let Some(error) = self.bad_start() {
            let span = error.span;
            self.found.push(error);
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            return Some((and, Statement { kind: StatementKind::Error, span }.add_to(self.ast)));
        }
        let callee = self.path();
        let (mut list, mut span) = (Vec::new(), self.ast[callee].span);
        while self.has_word() {
            list.push(self.argument());
            span.end = self.at as u32;
        }
        let arguments = Arguments { list, span: Span { start: self.ast[callee].span.end, ..span } };
        let mut expr = self.ast.add_expr(ExprKind::Call { callee, arguments }, span);
        if let Some(background) = background {
            span = background.to(span);
            expr = self.ast.add_expr(ExprKind::Background(expr), span);
        }
        Some((and, Statement { kind: StatementKind::Expr(expr), span }.add_to(self.ast)))
    }

    /// What is wrong with the next word as the name of a command.
    fn bad_start(&self) -> Option<Diagnostic> {
        let word = &self.rest()[..self.bare_length()];
        let error =
            |message: &str| Diagnostic::new(Code::UnexpectedToken, self.span(self.at..self.at + word.len()), message);
        if word.len() != path_length(word) {
            Some(error("a command starts with the name of a function or task, and then a space"))
        } else if matches!(word, "and" | "bg") {
            Some(error("a command takes one `and` and one `bg` at most, in that order"))
        } else if Kind::of_word(word).is_reserved() {
            let help = "write a function or task in a `.gam` file, and call it here";
            Some(error(&format!("`{word}` belongs to scripts, and is not a command")).with_help(help))
        } else {
            None
        }
    }

    fn name(&mut self) -> Name {
        let length = name_length(self.rest());
        Name { symbol: self.names.intern(&self.rest()[..length]), span: self.take(length) }
    }

    /// Reads the dotted name that is next.
    fn path(&mut self) -> ExprId {
        let (end, first) = (self.at + path_length(self.rest()), self.name());
        let mut receiver = self.ast.add_expr(ExprKind::Name(first.symbol), first.span);
        while self.at < end {
            self.at += 1;
            let name = self.name();
            receiver = self
                .ast
                .add_expr(ExprKind::Member { receiver, name: Some(name), optional: false }, first.span.to(name.span));
        }
        receiver
    }

    fn argument(&mut self) -> Argument {
        let length = name_length(self.rest());
        let has_value = |value: &str| value.starts_with(|first: char| !first.is_whitespace() && first != '=');
        let name = (length > 0 && self.rest()[length..].strip_prefix('=').is_some_and(has_value)).then(|| self.name());
        self.at += usize::from(name.is_some());
        Argument { name, value: self.word() }
    }

    /// A quote counts only at the start of a word, so `don't` needs no care.
    fn word(&mut self) -> ExprId {
        let (start, mut parts, mut text) = (self.at, Vec::new(), String::new());
        let quote = self.rest().chars().next().filter(|first| matches!(first, '"' | '\''));
        self.at += usize::from(quote.is_some());
        loop {
            let next = self.rest().chars().next().unwrap_or('\n');
            let after = self.rest().get(next.len_utf8()..).unwrap_or("");
            match next {
                '\n' if quote.is_some() => {
                    self.error(Code::UnclosedText, self.span(start..self.at), "this quote is never closed");
                    break;
                }
                _ if quote.is_none() && (next.is_whitespace() || self.rest().starts_with("\\\n")) => break,
                _ if quote == Some(next) => {
                    self.at += 1;
                    if self.bare_length() > 0 && !self.rest().starts_with("\\\n") {
                        let span = self.take(self.bare_length());
                        self.error(Code::UnexpectedToken, span, "a space must follow a closing quote");
                    }
                    break;
                }
                '\\' if quote != Some('\'') && !after.is_empty() => text.extend(self.escape()),
                '$' if quote != Some('\'') && path_length(after.strip_prefix('{').unwrap_or(after)) > 0 => {
                    parts.extend((!text.is_empty()).then(|| StringPart::Text(std::mem::take(&mut text).into())));
                    parts.push(StringPart::Value(self.variable(), None));
                }
                _ => {
                    text.push(next);
                    self.at += next.len_utf8();
                }
            }
        }
        let span = self.span(start..self.at);
        match parts[..] {
            [] => {
                let word = self.ast.add_expr(ExprKind::String(text.into()), span);
                self.ast.words.push((word, quote.is_some()));
                word
            }
            [StringPart::Value(variable, _)] if text.is_empty() && quote.is_none() => variable,
            _ => {
                parts.extend((!text.is_empty()).then(|| StringPart::Text(text.into())));
                self.ast.add_expr(ExprKind::Interpolation(parts), span)
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let escaped = self.rest()[1..].chars().next()?;
        self.at += 1 + escaped.len_utf8();
        match escaped {
            '\n' => None,
            'n' => Some('\n'),
            't' => Some('\t'),
            _ => Some(escaped),
        }
    }

    /// `$name`, `$name.field` or `${name}`.
    fn variable(&mut self) -> ExprId {
        let has_braces = self.rest().starts_with("${");
        let opening = self.take(1 + usize::from(has_braces));
        let variable = self.path();
        match self.rest().starts_with('}') {
            true if has_braces => self.at += 1,
            false if has_braces => self.error(Code::InvalidInterpolation, opening, "this holds a name, and then `}`"),
            _ => {}
        }
        variable
    }
}
