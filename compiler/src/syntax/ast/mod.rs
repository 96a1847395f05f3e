//! The syntax tree of one file.
//!
//! Nodes lie in arenas and refer to each other by id: `ast[id]` is the node. The tree keeps what was written, right or
//! wrong. Any declaration may stand anywhere with any modifier, and it is for the checker to object. Where the parser
//! could make no sense of the text it has reported an error and left an `Error` node, about which later passes stay
//! silent.

mod declaration;
mod expression;
mod operator;
mod pattern;
mod statement;
mod types;

use std::ops::Index;

pub use declaration::*;
pub use expression::*;
pub use operator::*;
pub use pattern::*;
pub use statement::*;
pub use types::*;

use crate::source::{FileId, Span, Symbol};

macro_rules! tree {
    ($($arena:ident: $id:ident => $node:ident,)*) => {
        /// A parsed file.
        #[derive(Clone, Debug, Default)]
        pub struct Ast {
            /// The file that was parsed.
            pub file: FileId,
            /// The declarations at the top level, in order.
            pub items: Vec<DeclarationId>,
            /// Every comment, in order.
            pub comments: Vec<Comment>,
            /// What kind of text it was.
            pub dialect: Dialect,
            /// The dependency or mod that it belongs to, once its imports have been followed.
            pub package: Option<Symbol>,
            /// Whether its calls are written as commands.
            pub has_commands: bool,
            /// In order, the strings that are the words of commands, each with whether it was in quotes.
            pub words: Vec<(ExprId, bool)>,
            /// The statements whose values a console shows.
            pub echoed: Vec<ExprId>,
            $(
                #[doc = concat!("Every [`", stringify!($node), "`], each after those of its kind inside it.")]
                pub $arena: Vec<$node>,
            )*
        }

        $(
            #[doc = concat!("The place of one [`", stringify!($node), "`] in an [`Ast`].")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(u32);

            impl $id {
                /// The node's number, for tables with a row for each node.
                pub fn index(self) -> usize {
                    self.0 as usize
                }
            }

            impl Index<$id> for Ast {
                type Output = $node;

                fn index(&self, id: $id) -> &$node {
                    &self.$arena[id.index()]
                }
            }

            impl Node for $node {
                type Id = $id;

                fn add_to(self, ast: &mut Ast) -> $id {
                    ast.$arena.push(self);
                    $id(ast.$arena.len() as u32 - 1)
                }
            }
        )*
    };
}

tree! {
    declarations: DeclarationId => Declaration,
    blocks: BlockId => Block,
    statements: StatementId => Statement,
    expressions: ExprId => Expr,
    patterns: PatternId => Pattern,
    types: TypeExprId => TypeExpr,
}

/// The kinds of text that make a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// A `.gam` file.
    #[default]
    Source,
    /// A `.cues` file: commands, which are one task.
    Cues,
    /// One input of a console.
    Prompt,
}

/// Something that lies in an arena of an [`Ast`].
pub trait Node {
    /// What refers to such a node.
    type Id;

    /// Puts the node in its arena.
    fn add_to(self, ast: &mut Ast) -> Self::Id;
}

impl Ast {
    /// The blocks of the functions, handlers, `init` blocks and tests, in order.
    pub fn bodies(&self) -> impl Iterator<Item = BlockId> {
        self.declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Function(function) => function.body,
            DeclarationKind::Handler(Handler { body, .. })
            | DeclarationKind::Test(Test { body, .. })
            | DeclarationKind::Init(_, body) => Some(*body),
            _ => None,
        })
    }

    pub(super) fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        Expr { kind, span }.add_to(self)
    }

    /// Adds an item without comment, attributes or modifiers.
    pub(super) fn add_item(&mut self, kind: DeclarationKind, span: Span) {
        let item = Declaration { documentation: None, attributes: Vec::new(), modifiers: Vec::new(), kind, span };
        let item = item.add_to(self);
        self.items.push(item);
    }

    /// If `expr` is a word of a command, whether it was in quotes.
    pub fn word(&self, expr: ExprId) -> Option<bool> {
        self.words.binary_search_by_key(&expr, |word| word.0).ok().map(|found| self.words[found].1)
    }

    /// The expression inside any parentheses around `expr`.
    pub fn unparenthesised(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Parenthesised(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }
}

/// A name, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    /// The name.
    pub symbol: Symbol,
    /// Where it is written.
    pub span: Span,
}

/// Names joined by dots: `ai.steering`, `Shape.Dot`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// At least one name.
    pub segments: smallvec::SmallVec<[Name; 1]>,
}

impl Path {
    /// The name after the last dot.
    pub fn last(&self) -> Name {
        self.segments[self.segments.len() - 1]
    }

    /// Where the whole path is written.
    pub fn span(&self) -> Span {
        self.segments[0].span.to(self.last().span)
    }
}

/// A comment, with its markers and without the line end after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    /// How it is marked.
    pub kind: CommentKind,
    /// Where it is written.
    pub span: Span,
}

/// The ways to write a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// `// text`, or a first line that starts with `#!`.
    Line,
    /// `/* text */`
    Block,
    /// `/// text`
    Documentation,
}
