//! The limits on what the compiler accepts. Each is far above real use, and past each the refusal is quick.

/// The largest source file, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// How many syntax errors are reported for one file. With more it is not Gambol at all, and nothing else is checked.
pub const MAX_SYNTAX_ERRORS: usize = 1000;

/// How deeply brackets, blocks, strings, type arguments, prefix operators and lambdas may nest in one another.
pub const MAX_NESTING: usize = 256;

/// The height of the tallest expression tree. Each link of a chain such as `a + b + c`, `a.b().c()` or `else if` adds
/// a level, so a pass that recurses into expressions has to grow its stack as it goes.
pub const MAX_EXPRESSION_HEIGHT: usize = 50_000;

/// How many types it may take to write one type out once its generic parameters are filled in, and how deeply values
/// may lie inside one another.
pub const MAX_TYPE_SIZE: u32 = 2_000;

/// How many bases a class, component or state may have above it.
pub const MAX_INHERITANCE_DEPTH: usize = 100;

/// How many interfaces a type may implement, inherited ones included.
pub const MAX_INTERFACES: usize = 100;

/// How many steps it may take to find out whether a `match` without a `_` arm is complete.
pub const MAX_MATCH_STEPS: usize = 20_000_000;

/// How many operations, parts and bytes of text one constant may take.
pub const MAX_CONSTANT_SIZE: usize = 4_000_000;

/// How many instances of generic functions and types a program may use.
pub const MAX_INSTANCES: usize = 100_000;

/// How many instructions all the instances of generic functions may have together.
pub const MAX_INSTANCE_STEPS: usize = 4_000_000;
