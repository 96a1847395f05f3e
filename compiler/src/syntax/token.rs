//! Tokens. They hold no values: the parser reads names and literals from the text.

use super::ast::BinaryOperator;
use crate::source::Span;

/// A piece of the text.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// Whether it is the first token on its line.
    pub starts_line: bool,
    /// Whether the line end in front of it ends a statement that could end there.
    pub breaks: bool,
    /// For an opening bracket that is closed, and a `<` that may open type arguments, the index of the closer.
    pub closer: Option<u32>,
}

impl Token {
    pub fn new(kind: Kind, span: Span, starts_line: bool) -> Self {
        Self { kind, span, starts_line, breaks: false, closer: None }
    }
}

macro_rules! kinds {
    (
        reserved { $($word:ident $spelling:literal)* }
        marks { $($mark:ident $mark_text:literal)* }
        others { $($(#[$doc:meta])* $other:ident $(($payload:ty))?,)* }
    ) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($word,)*
            $($mark,)*
            $($(#[$doc])* $other $(($payload))?,)*
        }

        impl Kind {
            /// The kind of the identifier `word`.
            pub fn of_word(word: &str) -> Self {
                match word {
                    $($spelling => Self::$word,)*
                    "_" => Self::Underscore,
                    _ => Self::Name,
                }
            }

            pub fn is_reserved(self) -> bool {
                matches!(self, $(Self::$word)|*)
            }

            /// The text of every token of this kind, or nothing if it varies.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$word => $spelling,)*
                    $(Self::$mark => $mark_text,)*
                    Self::Operator(operator) => operator.as_str(),
                    _ => "",
                }
            }
        }
    };
}

kinds! {
    reserved {
        And "and" As "as" Bg "bg" Break "break" Class "class" Component "component" Const "const"
        Continue "continue" Defer "defer" Do "do" Else "else" Enum "enum" Extern "extern" False "false" Fn "fn"
        For "for" Goto "goto" If "if" Import "import" In "in" Interface "interface" Is "is" Let "let" Match "match"
        None "none" Override "override" Private "private" Return "return" SelfValue "self" Spawn "spawn"
        Static "static" Struct "struct" Super "super" Task "task" True "true" Var "var" While "while"
    }
    marks {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        OpenInterpolation "{" CloseInterpolation "}" Comma "," Semicolon ";" Colon ":" Dot "." QuestionDot "?."
        Question "?" Bang "!" Tilde "~" At "@" Assign "=" Arrow "->" FatArrow "=>" Underscore "_"
    }
    others {
        /// A word that is not reserved, though it may be a keyword in some places.
        Name,
        Number,
        /// An infix operator. One that starts with `>` is split into a token for each character, since any of them
        /// may close type arguments; each has the kind of the operator that starts there.
        Operator(BinaryOperator),
        /// `+=` and the like.
        Compound(BinaryOperator),
        /// `++` or `--`, which exist only to be explained.
        Step(BinaryOperator),
        OpenQuote,
        /// A run of text in a string, with its escapes unresolved.
        Text,
        /// The colon in an interpolation, and what follows it.
        Format,
        CloseQuote,
        /// A `)` or `]` that closes nothing.
        Stray,
        /// Text about which the lexer has complained.
        Error,
        /// The end of the file.
        End,
    }
}

pub const PLUS: Kind = Kind::Operator(BinaryOperator::Add);
pub const MINUS: Kind = Kind::Operator(BinaryOperator::Subtract);
pub const LESS: Kind = Kind::Operator(BinaryOperator::Less);
pub const GREATER: Kind = Kind::Operator(BinaryOperator::Greater);
pub const PIPE: Kind = Kind::Operator(BinaryOperator::BitOr);
pub const PIPES: Kind = Kind::Operator(BinaryOperator::Or);
pub const AMPERSANDS: Kind = Kind::Operator(BinaryOperator::And);
pub const DOTS: Kind = Kind::Operator(BinaryOperator::Range);
pub const DOTS_EQUAL: Kind = Kind::Operator(BinaryOperator::RangeInclusive);

impl Kind {
    /// Whether this is a name or a reserved word.
    pub fn is_word(self) -> bool {
        self == Self::Name || self.is_reserved()
    }

    /// How many tokens make up the operator that starts with this one.
    pub fn width(self) -> usize {
        match self {
            Self::Compound(BinaryOperator::ShiftRight) => 3,
            Self::Operator(BinaryOperator::ShiftRight | BinaryOperator::GreaterEqual) => 2,
            _ => 1,
        }
    }

    /// Whether this token is the character `>`, whatever operator that may start.
    pub fn closes_angle(self) -> bool {
        self == GREATER || self.width() > 1
    }

    /// The token that closes this opening bracket or quote.
    pub fn closer(self) -> Option<Self> {
        Some(match self {
            Self::OpenParen => Self::CloseParen,
            Self::OpenBracket => Self::CloseBracket,
            Self::OpenBrace => Self::CloseBrace,
            Self::OpenInterpolation => Self::CloseInterpolation,
            Self::OpenQuote => Self::CloseQuote,
            _ => return None,
        })
    }

    /// Whether this token ends a bracketed part of the text. Recovery never skips one that it did not see opened.
    pub fn is_closer(self) -> bool {
        use Kind::*;
        matches!(self, CloseParen | CloseBracket | CloseBrace | CloseInterpolation | CloseQuote | End)
    }

    /// Whether this token starts an operand and cannot also carry on the one before it.
    pub fn only_starts_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | OpenQuote | True | False | None | SelfValue | Super)
    }

    /// Whether an expression can start with this token.
    pub fn starts_expression(self) -> bool {
        use Kind::*;
        self.only_starts_operand()
            || matches!(self, OpenParen | OpenBracket | MINUS | Bang | Tilde | PIPE | PIPES | Underscore | Error)
            || matches!(self, If | Match | Do | Return | Break | Continue | Goto | Bg | Spawn | Task)
    }

    /// Whether an operand can end with this token.
    pub fn ends_operand(self) -> bool {
        use Kind::*;
        self.is_word() || self.is_closer() || matches!(self, Number | Bang)
    }
}
