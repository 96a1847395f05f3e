//! Prefix and infix operators.

/// An operator in front of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-`
    Negate,
    /// `!`
    Not,
    /// `~`
    BitNot,
}

impl UnaryOperator {
    /// The operator as it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::BitNot => "~",
        }
    }
}

macro_rules! binary_operators {
    ($($name:ident $text:literal,)*) => {
        /// An operator between its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOperator {
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl BinaryOperator {
            /// The operator as it is written.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

binary_operators! {
    Multiply "*",
    Divide "/",
    Remainder "%",
    Add "+",
    Subtract "-",
    ShiftLeft "<<",
    ShiftRight ">>",
    BitAnd "&",
    BitXor "^",
    BitOr "|",
    Range "..",
    RangeInclusive "..=",
    Coalesce "??",
    Equal "==",
    NotEqual "!=",
    Less "<",
    LessEqual "<=",
    Greater ">",
    GreaterEqual ">=",
    In "in",
    And "&&",
    Or "||",
}
