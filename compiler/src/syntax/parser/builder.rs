//! The parser's state: the tree so far, and what has been reported.

use std::ops::Range;

use chumsky::input::{Checkpoint, Cursor};
use chumsky::inspector::Inspector;

use super::habits;
use super::lookahead::Ahead;
use crate::diagnostics::{Code, Diagnostic};
use crate::limits::{MAX_EXPRESSION_HEIGHT, MAX_NESTING};
use crate::source::{Names, Span, normalised};
use crate::syntax::ast::*;
use crate::syntax::token::{Kind, Token};

pub struct Builder<'a> {
    pub tree: Ast,
    pub source: &'a str,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// How many rules that count toward [`MAX_NESTING`] are running.
    pub depth: usize,
    /// Whether the parser has lost its way in the current statement, so that further complaints would be noise.
    pub is_lost: bool,
    tokens: &'a [Token],
    names: &'a mut Names,
    /// The reserved words that the file has tried to declare as names.
    misused_words: Vec<Kind>,
    /// The start and height of each expression that is not yet part of another.
    subtrees: Vec<(u32, usize)>,
    has_hit_limit: bool,
}

impl<'a> Builder<'a> {
    pub fn new(
        tree: Ast,
        source: &'a str,
        tokens: &'a [Token],
        names: &'a mut Names,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let (misused_words, subtrees) = Default::default();
        Self {
            tree,
            source,
            diagnostics,
            depth: 0,
            is_lost: false,
            tokens,
            names,
            misused_words,
            subtrees,
            has_hit_limit: false,
        }
    }

    pub fn ahead(&self, index: usize) -> Ahead<'a> {
        Ahead::new(self.source, self.tokens, index)
    }

    /// The text that the tokens at `indices` cover.
    pub fn span_of(&self, indices: Range<usize>) -> Span {
        let first = self.ahead(indices.start);
        if indices.is_empty() { first.gap() } else { first.span().to(self.tokens[indices.end - 1].span) }
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.source[span.range()]
    }

    /// Reports a mistake that leaves no doubt about what was meant.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.is_lost {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a mistake after which the rest of the statement may be misread.
    pub fn lose_way(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.is_lost = true;
    }

    /// Reports that `wanted` should stand where `found` does.
    pub fn expected(&mut self, wanted: &str, found: Ahead<'_>) {
        if self.is_lost || found.kind() == Kind::Error {
            self.is_lost = true;
        } else if found.continuing() == Kind::Stray {
            self.stray(found);
        } else {
            let span = if found.token().breaks { found.gap() } else { found.span() };
            let message = format!("expected {wanted}, found {}", found.describe());
            let help = habits::hint(found).map(str::to_owned);
            self.lose_way(Diagnostic { help, ..Diagnostic::new(Code::UnexpectedToken, span, message) });
        }
    }

    /// Reports a `)` or `]` that has no partner.
    pub fn stray(&mut self, found: Ahead<'_>) {
        let message = format!("this `{}` closes nothing", found.text());
        self.lose_way(Diagnostic::new(Code::UnbalancedBracket, found.span(), message));
    }

    /// Reports that the reserved word `word` is used as a name, the first time that it is.
    pub fn misuse(&mut self, word: Ahead<'_>) {
        if !self.is_misused(word.kind()) {
            self.misused_words.push(word.kind());
            let message = format!("`{}` is a reserved word, so it cannot be a name", word.text());
            self.report(Diagnostic::new(Code::ReservedWord, word.span(), message).with_help("choose another name"));
        }
    }

    pub fn is_misused(&self, word: Kind) -> bool {
        self.misused_words.contains(&word)
    }

    /// Reports that code goes past [`MAX_NESTING`] at `span`.
    pub fn nested_too_deeply(&mut self, span: Span) {
        self.hit_limit(span, format!("this is nested too deeply: the limit is {MAX_NESTING} levels"));
        self.is_lost = true;
    }

    fn hit_limit(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.has_hit_limit, true) {
            let help = "move a part of it into a variable or a function";
            self.diagnostics.push(Diagnostic::new(Code::NestedTooDeeply, span, message).with_help(help));
        }
    }

    /// The name that is written at `span`.
    pub fn name(&mut self, span: Span) -> Name {
        let symbol = self.names.intern(&normalised(self.text(span)));
        Name { symbol, span }
    }

    /// The `///` lines in front of any token from `first` to `last`.
    pub fn documentation(&self, first: Ahead<'_>, last: Ahead<'_>) -> Option<Box<str>> {
        let (from, to) = (if first.index() == 0 { 0 } else { first.gap().start }, last.span().start);
        let comments = &self.tree.comments[self.tree.comments.partition_point(|comment| comment.span.start < from)..];
        let lines: Vec<&str> = comments
            .iter()
            .take_while(|comment| comment.span.start < to)
            .filter(|comment| comment.kind == CommentKind::Documentation)
            .map(|comment| &self.text(comment.span)["///".len()..])
            .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
            .collect();
        (!lines.is_empty()).then(|| lines.join("\n").into())
    }

    pub fn add<N: Node>(&mut self, node: N) -> N::Id {
        node.add_to(&mut self.tree)
    }

    pub fn expr(&mut self, mut kind: ExprKind, span: Span) -> ExprId {
        // The expressions inside this one are those, made before it, that start no earlier than it does.
        let mut height = 1;
        while let Some((_, inner)) = self.subtrees.pop_if(|(start, _)| *start >= span.start) {
            height = height.max(inner + 1);
        }
        if height > MAX_EXPRESSION_HEIGHT {
            let message =
                format!("this expression is too long: the limit is {MAX_EXPRESSION_HEIGHT} operations in a chain");
            self.hit_limit(span.after(), message);
            kind = ExprKind::Error;
        }
        self.subtrees.push((span.start, height));
        self.add(Expr { kind, span })
    }

    /// `path` as a name and its members.
    pub fn path_expr(&mut self, path: &Path) -> ExprId {
        let first = path.segments[0];
        let root = self.expr(ExprKind::Name(first.symbol), first.span);
        path.segments[1..].iter().fold(root, |receiver, &name| {
            self.expr(ExprKind::Member { receiver, name: Some(name), optional: false }, first.span.to(name.span))
        })
    }

    pub fn pattern(&mut self, kind: PatternKind, span: Span) -> PatternId {
        self.add(Pattern { kind, span })
    }

    pub fn ty(&mut self, kind: TypeExprKind, span: Span) -> TypeExprId {
        self.add(TypeExpr { kind, span })
    }

    pub fn statement(&mut self, kind: StatementKind, span: Span) -> StatementId {
        self.add(Statement { kind, span })
    }

    /// A block that is not written as one, and holds a single statement.
    pub fn block_of(&mut self, kind: StatementKind, span: Span) -> BlockId {
        let statements = vec![self.statement(kind, span)];
        self.add(Block { statements, span })
    }
}

/// No rule backs out of anything that it has built, so there is nothing to undo.
impl<'a> Inspector<'a, &'a [Token]> for Builder<'a> {
    type Checkpoint = ();

    fn on_token(&mut self, _: &Token) {}

    fn on_save<'parse>(&self, _: &Cursor<'a, 'parse, &'a [Token]>) {}

    fn on_rewind<'parse>(&mut self, _: &Checkpoint<'a, 'parse, &'a [Token], ()>) {}
}
