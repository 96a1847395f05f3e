//! Turns the table of instructions into opcodes, and into the loop that runs them.

use super::{Flow, Instruction};
use crate::interpreter::cursor::Cursor;

/// Gives instructions the opcodes from `first` on, `step` apart. It halves the list, so as not to recurse deeply.
macro_rules! number {
    ($first:expr, $step:expr;) => {};
    ($first:expr, $step:expr; $([$even:ty] [$odd:ty])+) => {
        number!($first, 2 * $step; $([$even])+);
        number!($first + $step, 2 * $step; $([$odd])+);
    };
    ($first:expr, $step:expr; [$instruction:ty] $($rest:tt)*) => {
        impl Listed for $instruction {
            const OPCODE: u32 = $first;
        }
        number!($first + $step, $step; $($rest)*);
    };
}

/// Takes values, which it stores to a slot, conditions, on which it branches either way, and whole instructions.
macro_rules! table {
    (values { $($value:ty,)* } conditions { $($condition:ty,)* } instructions { $($instruction:ty,)* }) => {
        table!($([Set<$value>])* $([If<$condition>] [Unless<$condition>])* $([$instruction])*);
    };
    ($([$instruction:ty])*) => {
        number!(0, 1; $([$instruction])*);

        /// Each opcode, with what it stands for.
        pub(in crate::interpreter) static FORMS: &[(u32, Form)] = &[$((<$instruction>::OPCODE, <$instruction>::FORM)),*];

        /// Runs until the function at which `cursor` starts has returned, and gives the frame that has its results.
        #[inline(always)]
        pub(in crate::interpreter) fn run(mut cursor: Cursor) -> Outcome<Frame> {
            loop {
                match cursor.operand() {
                    $(<$instruction>::OPCODE => match execute::<$instruction>(&mut cursor) {
                        Ok(()) | Err(Break::Jumped) => {}
                        Err(Break::Faulted) => break,
                        Err(Break::Finished(base)) => return Ok(base),
                    },)*
                    // SAFETY: the translator takes every opcode from this table.
                    _ => unsafe { std::hint::unreachable_unchecked() },
                }
            }
            Err(cursor.unwind())
        }
    };
}

pub(super) use {number, table};

/// Without optimisation, one function that held every instruction would take a huge native frame.
#[cfg_attr(not(debug_assertions), inline(always))]
#[cfg_attr(debug_assertions, inline(never))]
pub(super) fn execute<I: Instruction>(cursor: &mut Cursor) -> Flow {
    I::execute(cursor)
}
