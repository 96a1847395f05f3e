//! Cuts a file that parses into pieces: tokens, whole strings and whole operators, each with its role.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Span;
use crate::syntax::ast::{Ast, CommentKind, DeclarationKind, ExprKind, PatternKind, StatementKind, TypeExprKind};
use crate::syntax::ends_operand;
use crate::syntax::token::{DOTS, DOTS_EQUAL, Kind, LESS, MINUS, PIPE, PIPES};

/// What a piece does, as far as that decides the space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A name or a literal. A bracket after it is a call or an index.
    Word,
    Keyword,
    /// An operator or arrow with a space on each side.
    Infix,
    /// `.`, `?.` and the ranges, with no space on either side.
    Link,
    Prefix,
    Postfix,
    Colon,
    /// A comma or a semicolon.
    Separator,
    Open(Group),
    Close(Group),
    End,
}

/// What a pair of brackets holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Statements, members, arms or entries, which a line end separates.
    Block,
    /// Entries that commas separate.
    List,
    /// The one item of a tuple, which needs its comma.
    Single,
    /// What takes no comma at its end: an index, a grouped expression, type arguments.
    Plain,
    /// The parameters of a lambda.
    Bars,
}

#[derive(Debug)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub role: Role,
    /// The comments between the previous piece and this one.
    pub comments: Vec<Comment<'a>>,
    /// How many line ends stand directly in front.
    pub line_ends: usize,
    /// The opener of the brackets around it. For a closer, its own opener.
    pub parent: Option<usize>,
    /// For an opener, its closer.
    pub closer: usize,
    /// For the brace of a body, the piece that starts its header, which may be on an earlier line.
    pub header: Option<usize>,
    /// For a brace after `else`, the brace of the branch before.
    pub earlier_branch: Option<usize>,
    /// Whether this separator is left out.
    pub is_dropped: bool,
    /// Whether a comma is added after it.
    pub gains_comma: bool,
}

#[derive(Debug)]
pub struct Comment<'a> {
    pub text: &'a str,
    pub line_ends: usize,
}

impl Piece<'_> {
    /// Whether a line ends between the previous piece and this one.
    pub fn starts_line(&self) -> bool {
        self.line_ends > 0 || self.comments.iter().any(|comment| comment.line_ends > 0)
    }
}

/// What the tree says about tokens that have several uses, by their offsets.
#[derive(Default)]
struct Hints {
    /// The end of each infix operator.
    operators: FxHashMap<u32, u32>,
    /// The ends of unwrapped values.
    unwraps: FxHashSet<u32>,
    lambdas: FxHashSet<u32>,
    function_names: FxHashSet<u32>,
    /// What brackets that end here hold, unless it is what such brackets usually do.
    groups: FxHashMap<u32, Group>,
    /// The start of the header of each body that ends here.
    headers: FxHashMap<u32, u32>,
    /// For a branch that ends here, the start of the branch before.
    branches: FxHashMap<u32, u32>,
    /// The starts of the first bases of declarations.
    bases: FxHashSet<u32>,
}

/// The pieces of `text`, the last of which is the [`Role::End`].
pub fn cut<'a>(text: &'a str, tree: &Ast) -> Vec<Piece<'a>> {
    let (hints, tokens) = (Hints::of(tree), crate::syntax::tokens(tree.file, text));
    let (mut pieces, mut starts, mut open) = (Vec::<Piece>::new(), Vec::<u32>::new(), Vec::<usize>::new());
    let mut comments = tree.comments.iter().peekable();
    let (mut read, mut index) = (0, 0);
    while let Some(token) = tokens.get(index) {
        let start = token.span.start;
        let end = match token.closer {
            Some(closer) if token.kind == Kind::OpenQuote => tokens[closer as usize].span.end,
            _ => hints.operators.get(&start).copied().unwrap_or(token.span.end),
        };
        index += 1 + tokens[index + 1..].iter().take_while(|inner| inner.span.start < end).count();
        let mut line_ends_before = |span: Span| {
            let gap = &text[std::mem::replace(&mut read, span.end as usize)..span.start as usize];
            gap.matches('\n').count()
        };
        let mut leading = Vec::new();
        while let Some(comment) = comments.next_if(|comment| comment.span.start < start) {
            let written = &text[comment.span.range()];
            let text = if comment.kind == CommentKind::Block { written } else { written.trim_end() };
            leading.push(Comment { text, line_ends: line_ends_before(comment.span) });
        }
        while comments.next_if(|inside| inside.span.start < end).is_some() {}

        let parent = open.last().copied();
        let around = parent.map(|opener| pieces[opener].role);
        let previous = pieces.last().map(|piece| piece.kind);
        let closer_end = token.closer.map_or(0, |closer| tokens[closer as usize].span.end);
        let group_or = |usual| Role::Open(hints.groups.get(&closer_end).copied().unwrap_or(usual));
        let starts_lambda = hints.lambdas.contains(&start) || previous == Some(Kind::Task);
        // A space after it would silence the warning that a comma seems to be missing, and keep the mistake.
        let looks_negative = || {
            let is_in_list = parent.is_some_and(|it| matches!(pieces[it].kind, Kind::OpenParen | Kind::OpenBracket));
            is_in_list
                && token.starts_line
                && ends_operand(tokens[index - 2].kind)
                && tokens.get(index).is_some_and(|next| next.span.start == end)
        };
        let role = match token.kind {
            _ if hints.function_names.contains(&start) => Role::Word,
            DOTS | DOTS_EQUAL | Kind::Dot | Kind::QuestionDot => Role::Link,
            MINUS if looks_negative() => Role::Prefix,
            _ if hints.operators.contains_key(&start) => Role::Infix,
            kind if kind.is_word() && matches!(previous, Some(Kind::Dot | Kind::QuestionDot | Kind::At)) => Role::Word,
            PIPE if around == Some(Role::Open(Group::Bars)) => Role::Close(Group::Bars),
            PIPE if starts_lambda => Role::Open(Group::Bars),
            PIPES => Role::Keyword,
            Kind::OpenBrace => group_or(Group::Block),
            Kind::OpenParen | Kind::OpenBracket => group_or(Group::List),
            LESS => Role::Open(Group::Plain),
            Kind::End => Role::End,
            kind if kind.is_closer() || kind.closes_angle() => match around {
                Some(Role::Open(group)) => Role::Close(group),
                _ => Role::Word,
            },
            Kind::Bang if hints.unwraps.contains(&end) => Role::Postfix,
            Kind::Question => Role::Postfix,
            MINUS | Kind::Bang | Kind::Tilde | Kind::At => Role::Prefix,
            Kind::Colon if tokens.get(index).is_some_and(|next| hints.bases.contains(&next.span.start)) => Role::Infix,
            Kind::Colon => Role::Colon,
            Kind::Comma | Kind::Semicolon => Role::Separator,
            PIPE | Kind::Operator(_) | Kind::Compound(_) | Kind::Assign | Kind::Arrow | Kind::FatArrow => Role::Infix,
            Kind::As | Kind::Is | Kind::In => Role::Infix,
            Kind::SelfValue | Kind::Super | Kind::True | Kind::False | Kind::None => Role::Word,
            Kind::Fn | Kind::Task | Kind::Spawn => Role::Word,
            kind if kind.is_reserved() => Role::Keyword,
            _ => Role::Word,
        };
        let piece_at = |offsets: &FxHashMap<u32, u32>| {
            starts.binary_search(offsets.get(&closer_end).filter(|_| token.kind == Kind::OpenBrace)?).ok()
        };
        let (position, span) = (pieces.len(), Span { end, ..token.span });
        pieces.push(Piece {
            text: &text[span.range()],
            kind: token.kind,
            role,
            comments: leading,
            line_ends: line_ends_before(span),
            parent,
            closer: position,
            header: piece_at(&hints.headers),
            earlier_branch: piece_at(&hints.branches),
            is_dropped: false,
            gains_comma: false,
        });
        starts.push(start);
        match role {
            Role::Open(_) => open.push(position),
            Role::Close(_) => open.pop().into_iter().for_each(|opener| pieces[opener].closer = position),
            _ => {}
        }
    }
    pieces
}

impl Hints {
    fn of(tree: &Ast) -> Self {
        let mut hints = Self::default();
        hints.read_declarations(tree);
        hints.read_expressions(tree);
        for statement in &tree.statements {
            if let StatementKind::While { .. } | StatementKind::For { .. } = statement.kind {
                hints.headers.insert(statement.span.end, statement.span.start);
            }
        }
        hints.groups.extend(tree.patterns.iter().filter_map(|pattern| match &pattern.kind {
            PatternKind::Parenthesised(_) => Some((pattern.span.end, Group::Plain)),
            PatternKind::Tuple(items) if items.len() == 1 => Some((pattern.span.end, Group::Single)),
            _ => None,
        }));
        hints.groups.extend(tree.types.iter().filter_map(|ty| match &ty.kind {
            TypeExprKind::Parenthesised(_) => Some((ty.span.end, Group::Plain)),
            TypeExprKind::Tuple(items) if items.len() == 1 => Some((ty.span.end, Group::Single)),
            _ => None,
        }));
        hints
    }

    fn read_declarations(&mut self, tree: &Ast) {
        for declaration in &tree.declarations {
            let end = declaration.span.end;
            match &declaration.kind {
                DeclarationKind::Import(import) if import.names.is_some() => {
                    self.groups.insert(end, Group::List);
                }
                DeclarationKind::Function(function) => {
                    self.function_names.insert(function.name.span.start);
                    self.headers.insert(end, function.keyword.start);
                }
                DeclarationKind::Type(declared) => {
                    self.bases.extend(declared.bases.first().map(|&base| tree[base].span.start));
                    self.headers.insert(end, declared.keyword.start);
                }
                DeclarationKind::Prefab(prefab) => self.bases.extend(prefab.base.iter().map(|base| base.span().start)),
                DeclarationKind::State(state) => self.bases.extend(state.base.map(|base| base.span.start)),
                _ => {}
            }
        }
    }

    fn read_expressions(&mut self, tree: &Ast) {
        for expr in &tree.expressions {
            let Span { start, end, .. } = expr.span;
            match &expr.kind {
                ExprKind::Binary { operator_span, .. } | ExprKind::Assign { operator_span, .. } => {
                    self.operators.insert(operator_span.start, operator_span.end);
                }
                ExprKind::Unwrap(_) => self.unwraps.extend([end]),
                ExprKind::Lambda(_) => self.lambdas.extend([start]),
                ExprKind::Parenthesised(_) | ExprKind::Index { .. } => self.groups.extend([(end, Group::Plain)]),
                ExprKind::Map(entries) if entries.is_empty() => self.groups.extend([(end, Group::Plain)]),
                ExprKind::Tuple(items) if items.len() == 1 => self.groups.extend([(end, Group::Single)]),
                ExprKind::Match { .. } => self.headers.extend([(end, start)]),
                ExprKind::If { then, otherwise, .. } => {
                    self.headers.insert(tree[*then].span.end, start);
                    let next = otherwise.map(|otherwise| match tree[otherwise].kind {
                        ExprKind::If { then, .. } => tree[then].span,
                        _ => tree[otherwise].span,
                    });
                    self.branches.extend(next.map(|next| (next.end, tree[*then].span.start)));
                }
                _ => {}
            }
        }
    }
}
