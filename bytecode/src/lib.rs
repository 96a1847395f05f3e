//! Gambol's bytecode: the contract between the compiler and everything that runs a program.
//!
//! A [`Unit`] is a typed, register-based program. It is deliberately small. Structs, tuples, optionals and most enums
//! are spread over [`Scalar`] registers, and closures, states, prefabs and waiting functions are plain classes and
//! functions, so neither the verifier nor a back end knows about any of them.
//!
//! This crate is a part of `gambol`, and has no stable API of its own.

#![forbid(unsafe_code)]

pub mod arithmetic;
pub mod assemble;
pub mod bundle;
pub mod disassemble;
pub mod flow;
mod function;
pub mod host;
mod ids;
mod instruction;
pub mod limits;
pub mod migration;
mod nearest;
mod types;
mod unit;
mod verify;
pub mod world;

pub use assemble::assemble;
pub use disassemble::disassemble;
pub use function::{Block, Function, Step};
pub use ids::*;
pub use instruction::{Exit, Instr, Literal, Regs};
pub use nearest::nearest;
pub use types::{EnumType, Member, Referent, Scalar, StructType, Type, TypeError, Types, Variant, VectorKind};
pub use unit::{Class, ClassKind, Field, Global, Import, Method, Site, Test, Unit};
pub use verify::{Verified, VerifyError, verify};

/// The message of the fault of `!` on `none`, whether an `Unwrap` or a `Check` finds it.
pub const FORCED_NONE: &str = "`!` was used on `none`";
