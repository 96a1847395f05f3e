//! The interpreter's private instructions.
//!
//! An instruction is a type that spells an expression tree, such as `Set<AddFloat<MulFloat<Slot, Const>, Slot>>`. Each
//! kind of node is declared once, in [`values`] or [`statements`], and from a tree of them follow both the code that
//! runs it and the [`Pattern`] by which the translator finds a use for it. So fusing one more shape takes one more
//! entry in the [`table`], and cannot change what a program means.
//!
//! In code, an instruction is its handler and then the operands of its nodes, in the order in which they run. A tuple
//! of instructions is a *run*, which executes them all for one dispatch. It replaces only the first one's handler, so a
//! jump can still lead to any of the others.

/// Declares nodes: `Name[constants]<Inputs>(their values) with (operands)`, then for a value its type, then the
/// [`Kind`] that it stands for and what it does. The inputs run first, in order, and then the operands are read.
macro_rules! nodes {
    ($role:ident, $cursor:ident; $(
        $(#[$doc:meta])*
        $name:ident $([$($constant:ident: $constant_type:ty),*])? <$($child:ident: $bound:ident),*> ($($input:ident),*)
            $(with ($($operand:ident: $operand_type:ty),*))? $(-> $bits:ty)? as $kind:expr => $body:expr;
    )*) => {$(
        $(#[$doc])*
        pub(super) struct $name<$($(const $constant: $constant_type,)*)? $($child),*>(PhantomData<($($child,)*)>);

        impl<$($(const $constant: $constant_type,)*)? $($child: $bound),*> $role
            for $name<$($($constant,)*)? $($child),*>
        {
            nodes!(@$role $cursor, $kind, [$($child),*], $($bits,)? {
                $(let $input = $child::evaluate($cursor)?;)*
                $($(let $operand: $operand_type = $cursor.operand();)*)?
                $body
            });
        }
    )*};
    (@Value $cursor:ident, $kind:expr, [$($child:ident),*], $bits:ty, $body:block) => {
        type Bits = $bits;
        const PATTERN: Pattern = Pattern { kind: $kind, words: <$bits>::WORDS, inputs: &[$($child::PATTERN),*] };

        #[inline(always)]
        fn evaluate($cursor: &mut Cursor) -> Outcome<$bits> {
            Ok($body)
        }
    };
    (@Instruction $cursor:ident, $kind:expr, [$($child:ident),*], $body:block) => {
        const FORM: Form = Form::Tree(Pattern { kind: $kind, words: 0, inputs: &[$($child::PATTERN),*] });

        #[inline(always)]
        fn execute($cursor: &mut Cursor) -> Flow $body
    };
}

mod dispatch;
mod statements;
mod table;
mod values;

use std::any::TypeId;

use gambol_bytecode::arithmetic::{BinaryOp, LaneOp, UnaryOp};

pub(super) use self::dispatch::{Halt, Handler, run};
pub(super) use self::table::{FINISH, opcodes};
use super::cursor::{Bits, Cursor};
use crate::abi::{Outcome, Stop};

/// The number of words in a node that takes any number, and has it as an operand.
pub(super) const ANY: usize = usize::MAX;
/// The most words for which a node that takes any number has a form of its own.
pub(super) const FEW: usize = 3;

/// What a node does. Each is documented where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Slot,
    Keep,
    Const,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Quotient,
    Remainder,
    ShiftedQuotient,
    MaskedRemainder,
    Splat { of_ints: bool },
    Vector { of_ints: bool, lanes: usize },
    Lane { of_ints: bool },
    WithLane { of_ints: bool },
    Lanewise { of_ints: bool, op: LaneOp },
    Dot { lanes: usize },
    Unwrap,
    IsInstance,
    Cast,
    Field,
    Global,
    Version,
    Element,
    Cell,

    Set,
    SetField { is_reference: bool },
    SetGlobal,
    SetElement { is_reference: bool },
    SetCell { is_reference: bool },
    Push,
    PushWords,
    New { words: usize },
    NewZeroed,
    NextTurn,
    Call,
    CallMethod,
    CallPrimitive,
    CallPrimitiveSpreading { words: usize },
    ReturnWord,
    Return { words: usize },
    Finish,
    Jump,
    Branch { when: bool },
    Switch,
    Check,
    CheckIndex,
    CheckVersion,
    CheckStarted,
    Spend,
    Fault,
    Unreachable,
}

/// A tree of nodes.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub kind: Kind,
    /// The words of the node's value, if it has one.
    pub words: usize,
    pub inputs: &'static [Pattern],
}

/// What an instruction stands for.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Tree(Pattern),
    /// Trees that follow each other. With a `target`, the last of them jumps to that tree.
    Run {
        parts: &'static [TypeId],
        target: Option<TypeId>,
    },
}

/// One entry of the table.
pub(super) struct Opcode {
    /// That of the instruction's type.
    pub id: TypeId,
    pub form: Form,
    pub handler: Handler,
}

impl Opcode {
    const fn of<I: Instruction>() -> Self {
        Self { id: TypeId::of::<I>(), form: I::FORM, handler: dispatch::handle::<I> }
    }

    /// The kind of the value that it stores to a slot, if that is what it does.
    pub fn stored_kind(&self) -> Option<Kind> {
        match self.form {
            Form::Tree(Pattern { kind: Kind::Set, inputs: [value], .. }) => Some(value.kind),
            _ => None,
        }
    }

    /// Its handler, as words of code.
    pub fn to_words(&self) -> impl Iterator<Item = u32> {
        let address = (self.handler as *const ()).expose_provenance() as u64;
        [address as u32, (address >> 32) as u32].into_iter().take(size_of::<Handler>() / size_of::<u32>())
    }
}

/// Why an instruction did not go on to the next.
enum Break {
    Jumped,
    /// It has left the reason in the stack.
    Halted,
}

impl From<Stop> for Break {
    #[inline(always)]
    fn from(_: Stop) -> Self {
        Self::Halted
    }
}

type Flow = Result<(), Break>;

/// A tree that gives a value.
trait Value: 'static {
    type Bits: Bits;
    const PATTERN: Pattern;
    fn evaluate(cursor: &mut Cursor) -> Outcome<Self::Bits>;
}

/// A tree that gives one word.
trait Word: Value<Bits = u64> {}

impl<T: Value<Bits = u64>> Word for T {}

/// A tree whose root is a statement, or a run of those.
trait Instruction: 'static {
    const FORM: Form;
    fn execute(cursor: &mut Cursor) -> Flow;
}

macro_rules! runs {
    ($(($first:ident $($rest:ident)*))*) => {$(
        impl<$first: Instruction, $($rest: Instruction),*> Instruction for ($first, $($rest),*) {
            const FORM: Form = Form::Run { parts: &[TypeId::of::<$first>(), $(TypeId::of::<$rest>()),*], target: None };

            #[inline(always)]
            fn execute(cursor: &mut Cursor) -> Flow {
                $first::execute(cursor)?;
                $(execute_next::<$rest>(cursor)?;)*
                Ok(())
            }
        }
    )*};
}

runs! { (A) (A B) (A B C) (A B C D) }

/// A run whose last part may jump, and `Target`, which it executes too if it does, as the first thing that it finds.
struct Reaching<Run, Target>(std::marker::PhantomData<(Run, Target)>);

impl<Run: Instruction, Target: Instruction> Instruction for Reaching<Run, Target> {
    const FORM: Form = match Run::FORM {
        Form::Run { parts, .. } => Form::Run { parts, target: Some(TypeId::of::<Target>()) },
        Form::Tree(_) => panic!("even a single tree is given as a run"),
    };

    #[inline(always)]
    fn execute(cursor: &mut Cursor) -> Flow {
        match Run::execute(cursor) {
            Err(Break::Jumped) => execute_next::<Target>(cursor),
            flow => flow,
        }
    }
}

/// Executes the next instruction without looking at its handler.
#[inline(always)]
fn execute_next<Next: Instruction>(cursor: &mut Cursor) -> Flow {
    cursor.jump(size_of::<Handler>() as isize);
    Next::execute(cursor)
}
