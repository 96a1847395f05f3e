//! The instruction table. Each instruction is declared once, and whatever walks operands is derived from that.
//!
//! The verifier, the optimiser and both back ends each give instructions their meaning in a match without a wildcard, so
//! one that forgets a new instruction does not build. Bundles store instructions by their position in the table: add
//! new ones at the end.
//!
//! An instruction reads all its operands before it writes any. A register may be given wherever its type is
//! assignable ([`Unit::is_assignable`](crate::Unit::is_assignable)) to the one required, and a result may go to any
//! register that it is assignable to.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::arithmetic::{BinaryOp, LaneOp, Lanes, UnaryOp};
use crate::{BlockId, ClassId, FunctionId, GlobalId, ImportId, MethodId, PrefabId, Reg, StringId};

/// The registers that hold one value or one list of arguments, a register for each cell.
pub type Regs = SmallVec<[Reg; 4]>;

/// The constant contents of one register or cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    /// All bits zero, for any type but a reference that cannot be `none`.
    Zero,
    Int(i64),
    /// The bits of a `float`.
    Float(u64),
    Bool(bool),
    Vector(Lanes),
    String(StringId),
    Prefab(PrefabId),
}

/// Sees one register or several as a slice.
trait Operand {
    fn regs(&self) -> &[Reg];
    fn regs_mut(&mut self) -> &mut [Reg];
}

impl Operand for Reg {
    fn regs(&self) -> &[Reg] {
        std::slice::from_ref(self)
    }

    fn regs_mut(&mut self) -> &mut [Reg] {
        std::slice::from_mut(self)
    }
}

impl Operand for Regs {
    fn regs(&self) -> &[Reg] {
        self
    }

    fn regs_mut(&mut self) -> &mut [Reg] {
        self
    }
}

/// Expands to `$then` if an operand's role is the one asked for.
macro_rules! if_role {
    (reads reads $field:ident $then:expr) => {
        $then
    };
    (writes writes $field:ident $then:expr) => {
        $then
    };
    (with with $field:ident $then:expr) => {
        $then
    };
    ($wanted:ident $role:ident $field:ident $then:expr) => {
        let _ = $field;
    };
}

/// Declares [`Instr`]. An operand `reads` or `writes` registers, or is a constant that the instruction comes `with`.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($role:ident $field:ident: $ty:ty),* };)*) => {
        /// An instruction that goes on to the next one, unless it faults.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Instr {
            $($(#[$doc])* $name { $($field: $ty),* },)*
        }

        impl Instr {
            /// The name of every instruction.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The instruction's name.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)*
                }
            }

            /// Visits each register that the instruction reads.
            #[inline]
            pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(if_role!(reads $role $field $field.regs().iter().copied().for_each(&mut visit));)*
                    })*
                }
            }

            /// Visits each register that the instruction reads, to replace it.
            #[inline]
            pub fn for_each_read_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(if_role!(reads $role $field $field.regs_mut().iter_mut().for_each(&mut visit));)*
                    })*
                }
            }

            /// Visits each register that the instruction writes.
            #[inline]
            pub fn for_each_write(&self, mut visit: impl FnMut(Reg)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(if_role!(writes $role $field $field.regs().iter().copied().for_each(&mut visit));)*
                    })*
                }
            }

            /// Visits each register that the instruction writes, to replace it.
            #[inline]
            pub fn for_each_write_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(if_role!(writes $role $field $field.regs_mut().iter_mut().for_each(&mut visit));)*
                    })*
                }
            }

            /// Visits each operand that is not a register, with its name.
            pub fn for_each_constant(&self, mut visit: impl FnMut(&'static str, &dyn std::any::Any, &dyn std::fmt::Debug)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(if_role!(with $role $field visit(stringify!($field), $field, $field));)*
                    })*
                }
            }
        }
    };
}

instructions! {
    /// `dst = value`
    Const { writes dst: Reg, with value: Literal };
    /// `dst = src`
    Move { writes dst: Reg, reads src: Reg };
    /// `dst = op(src)`
    Unary { writes dst: Reg, with op: UnaryOp, reads src: Reg };
    /// `dst = op(a, b)`. Dividing an `int` by zero faults.
    Binary { writes dst: Reg, with op: BinaryOp, reads a: Reg, reads b: Reg };
    /// Whether `a` and `b` are one entity, task or prefab, or one object or collection (or both `none`). Not for
    /// strings, whose identity no script may observe.
    Same { writes dst: Reg, reads a: Reg, reads b: Reg };

    /// A vector of `dst`'s kind, from one `int` or `float` for each lane.
    MakeVector { writes dst: Reg, reads lanes: Regs };
    /// One lane of `src`, widened.
    GetLane { writes dst: Reg, reads src: Reg, with lane: u8 };
    /// `src` with one lane replaced by `value`, narrowed.
    WithLane { writes dst: Reg, reads src: Reg, with lane: u8, reads value: Reg };
    /// `op` on each pair of lanes of two vectors of one kind.
    Lanewise { writes dst: Reg, with op: LaneOp, reads a: Reg, reads b: Reg };
    /// The dot product of two float vectors of one kind.
    Dot { writes dst: Reg, reads a: Reg, reads b: Reg };

    /// Whether the reference `src` is not `none`.
    IsPresent { writes dst: Reg, reads src: Reg };
    /// The reference `src` as one that is never `none`. Faults if it is.
    Unwrap { writes dst: Reg, reads src: Reg };
    /// Whether the object `src` is a `class`. `none` is not.
    IsInstance { writes dst: Reg, reads src: Reg, with class: ClassId };
    /// The object `src` as a `class`. Faults if it is not one, or is `none`.
    Cast { writes dst: Reg, reads src: Reg, with class: ClassId };

    /// An object of a concrete class, with every cell given, inherited ones first.
    New { writes dst: Reg, with class: ClassId, reads cells: Regs };
    /// One cell of an object, counted as in `New` for the class of the register `object`.
    GetField { writes dst: Reg, reads object: Reg, with cell: u32 };
    /// Stores to one cell of a mutable field.
    SetField { reads object: Reg, with cell: u32, reads value: Reg };
    /// One cell of a global. Faults if the global has not started.
    GetGlobal { writes dst: Reg, with global: GlobalId, with cell: u32 };
    /// Stores to one cell of a mutable global. Faults if the global has not started.
    SetGlobal { with global: GlobalId, with cell: u32, reads value: Reg };

    /// An empty list, map or set of `dst`'s type.
    NewCollection { writes dst: Reg };
    /// The number of elements of a list, map or set.
    Length { writes dst: Reg, reads collection: Reg };
    /// An `int` that changes whenever a list, map or set gains or loses an element.
    Version { writes dst: Reg, reads collection: Reg };
    /// Faults unless the collection's `Version` is still `version`.
    CheckVersion { reads collection: Reg, reads version: Reg };
    /// Faults unless `index` is in range.
    CheckIndex { reads list: Reg, reads index: Reg };
    /// One cell of an element. Faults unless `index` is in range.
    GetElement { writes dst: Reg, reads list: Reg, reads index: Reg, with cell: u32 };
    /// Stores to one cell of an element. Faults unless `index` is in range.
    SetElement { reads list: Reg, reads index: Reg, with cell: u32, reads value: Reg };
    /// Adds an element at the end of a list.
    Push { reads list: Reg, reads cells: Regs };

    /// Calls a function.
    Call { writes results: Regs, with function: FunctionId, reads arguments: Regs };
    /// Calls the function that the class of the first argument has for `method`.
    CallMethod { writes results: Regs, with method: MethodId, reads arguments: Regs };
    /// Calls a primitive of the runtime, or a function of the host.
    CallImport { writes results: Regs, with import: ImportId, reads arguments: Regs };

    /// Faults with `message` unless `condition` holds.
    Check { reads condition: Reg, with message: StringId };
    /// Faults with the string `message`.
    Fault { reads message: Reg };
    /// Spends fuel, and faults if less than `amount` (at least 1) is left. It stands first in every block that a jump
    /// leads back to, and first in every function that has a `Call` or `CallMethod`, so every cycle spends fuel.
    Spend { with amount: u32 };
    /// The next component of exactly `class` whose turn it is in the phase under way, or `none`; see
    /// [`Phases`](crate::world::Phases). `second` tells whether this is the second of its two turns. Refills the fuel.
    NextTurn { writes component: Reg, writes second: Reg, with class: ClassId };
}

impl Instr {
    /// Whether it allocates by itself, so that the collector may run. What a call does depends on its callee.
    pub fn allocates(&self) -> bool {
        use Instr::*;
        match self {
            New { .. } | NewCollection { .. } | Push { .. } => true,
            Const { .. } | Move { .. } | Unary { .. } | Binary { .. } | Same { .. } => false,
            MakeVector { .. } | GetLane { .. } | WithLane { .. } | Lanewise { .. } | Dot { .. } => false,
            IsPresent { .. } | Unwrap { .. } | IsInstance { .. } | Cast { .. } => false,
            GetField { .. } | SetField { .. } | GetGlobal { .. } | SetGlobal { .. } => false,
            Length { .. } | Version { .. } | CheckVersion { .. } => false,
            CheckIndex { .. } | GetElement { .. } | SetElement { .. } => false,
            Call { .. } | CallMethod { .. } | CallImport { .. } => false,
            Check { .. } | Fault { .. } | Spend { .. } | NextTurn { .. } => false,
        }
    }
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Exit {
    /// Goes to a block.
    Jump(BlockId),
    /// Goes one way or the other, by a `bool`.
    Branch { condition: Reg, then: BlockId, otherwise: BlockId },
    /// Goes to `cases[value]`, or to `otherwise` if the `int` is out of that range.
    Switch { value: Reg, cases: Vec<BlockId>, otherwise: BlockId },
    /// Ends the call, with a register for each result.
    Return(Regs),
    /// Follows a `Fault`, or stands where no run can get. Faults if one does.
    Unreachable,
}

impl Exit {
    /// The registers that this reads.
    #[inline]
    pub fn reads(&self) -> &[Reg] {
        match self {
            Self::Branch { condition: reg, .. } | Self::Switch { value: reg, .. } => reg.regs(),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &[],
        }
    }

    /// The registers that this reads, to be replaced.
    #[inline]
    pub fn reads_mut(&mut self) -> &mut [Reg] {
        match self {
            Self::Branch { condition: reg, .. } | Self::Switch { value: reg, .. } => reg.regs_mut(),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &mut [],
        }
    }

    /// The blocks that this may go to, once for each way there.
    #[inline]
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        let (some, last): (&[BlockId], _) = match self {
            Self::Jump(target) => (&[], Some(target)),
            Self::Branch { then, otherwise, .. } => (std::slice::from_ref(then), Some(otherwise)),
            Self::Switch { cases, otherwise, .. } => (cases, Some(otherwise)),
            Self::Return(_) | Self::Unreachable => (&[], None),
        };
        some.iter().chain(last).copied()
    }

    /// The blocks that this may go to, to be replaced.
    #[inline]
    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut BlockId> {
        let (some, last): (&mut [BlockId], _) = match self {
            Self::Jump(target) => (&mut [], Some(target)),
            Self::Branch { then, otherwise, .. } => (std::slice::from_mut(then), Some(otherwise)),
            Self::Switch { cases, otherwise, .. } => (cases, Some(otherwise)),
            Self::Return(_) | Self::Unreachable => (&mut [], None),
        };
        some.iter_mut().chain(last)
    }
}
