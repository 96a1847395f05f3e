//! Operators and conversions.

/// A change of type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// From `int` to `float`, or to a `T: Number` (so to `int` again, if that is what `T` is).
    FromInt,
    /// From `T` to `T?`.
    Wrap,
    /// From `T?` to `T`, faulting on `none`: `x!`, and the read of a narrowed variable.
    Unwrap,
    /// From an object, or a `T` bounded by a class, to a base, an interface or `Component`.
    Upcast,
    /// From an object to another type that it was tested to have: the read of a narrowed variable.
    Downcast,
    /// From a vector's lane type to the vector with that number in every lane.
    Splat,
    /// From `never` to any type. The operand does not finish.
    FromNever,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-` on a number or vector.
    Negate,
    /// `!` on a `bool`.
    Not,
    /// `~` on an `int`.
    Complement,
}

/// An operator whose result has the type of its two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`.
    Divide,
    /// `%`; not on vectors.
    Remainder,
    /// `&`.
    BitAnd,
    /// `|`.
    BitOr,
    /// `^`.
    BitXor,
    /// `<<`.
    ShiftLeft,
    /// `>>`.
    ShiftRight,
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
}
