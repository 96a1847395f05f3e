//! What each instruction may do besides computing its results: read memory, write it, or fault.

use gambol_bytecode::*;

use super::Optimiser;
use super::findings::Finding;
use super::graph::Values;
use super::places::Places;
use super::program::Program;

/// What a call of an import may change, and so how freely it can be treated.
#[derive(Clone, Copy, PartialEq)]
pub enum ImportEffect {
    /// Nothing, and it is a function of `float`s, such as `sin`, which cannot fault.
    Mathematical,
    /// Nothing, and its one result depends only on its arguments, which are numbers and text.
    Repeatable,
    /// Nothing that an instruction reads.
    Nothing,
    /// The room in the collection that is its first argument.
    Reserves,
    /// The length of that collection.
    Resizes,
    /// The length of that list, and what is at each index.
    Rearranges,
    /// Anything, since it may run script code.
    Anything,
}

impl ImportEffect {
    /// The primitives that are named here are the runtime's own: a host's functions have a module in their name.
    pub fn of(import: &Import, types: &Types) -> Self {
        let is_function_of = |allowed: &[Type]| {
            let is_pure_primitive = import.pure && !import.name.contains('.') && !import.parameters.is_empty();
            is_pure_primitive
                && import.parameters.iter().chain([&import.result]).all(|&ty| allowed.contains(&types[ty]))
        };
        match import.name.as_str() {
            "list_reserve" => Self::Reserves,
            "list_append" | "list_fill" | "map_set" | "map_remove" | "map_clear" | "set_add" => Self::Resizes,
            "list_truncate" | "list_insert" | "list_remove" => Self::Rearranges,
            "random_bits" | "print_line" => Self::Nothing,
            _ if is_function_of(&[Type::Float]) => Self::Mathematical,
            _ if is_function_of(&[Type::Int, Type::Float, Type::Bool, Type::String]) => Self::Repeatable,
            _ if import.pure => Self::Nothing,
            _ => Self::Anything,
        }
    }

    /// Whether it works on its first argument, and keeps no reference to that.
    pub fn is_on_collection(self) -> bool {
        matches!(self, Self::Reserves | Self::Resizes | Self::Rearranges)
    }
}

/// How freely an instruction can be dropped or moved.
#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    /// Its result depends only on its operands and on what it reads, and it cannot fault.
    Computes,
    /// As `Computes`, but it may fault. It need not run again once it has passed.
    Checks,
    /// It makes a new object or collection, and does nothing else.
    Allocates,
    /// It must run exactly where it is.
    Acts,
}

impl Behaviour {
    /// Whether it can be left out if its result is not used.
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Computes | Self::Allocates)
    }
}

/// The program as one of its functions sees it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program<'a>,
    pub optimiser: &'a Optimiser<'a>,
    pub function: FunctionId,
}

impl<'a> Context<'a> {
    /// What has come of another function, if that is before this one in the order.
    pub fn finding(self, function: FunctionId) -> Option<&'a Finding> {
        self.optimiser.findings.is_earlier(function, self.function).then(|| self.optimiser.finding(function))
    }

    /// The value that one cell of a global always has, once it has started.
    pub fn constant_cell(self, global: GlobalId, cell: u32) -> Option<Literal> {
        let global = Some(&self.program.unit.globals[global]).filter(|global| !global.mutable)?;
        *self.finding(global.start)?.constant_cells.get(cell as usize)?
    }

    /// Whether `global` has started whenever this function runs.
    pub fn has_started(self, global: GlobalId) -> bool {
        global < self.program.first_unstarted[self.function]
    }

    /// Classifies `instr`.
    pub fn behaviour(self, instr: &Instr, values: &Values) -> Behaviour {
        use Instr::*;
        match *instr {
            Binary { op, b, .. } if op.can_fault() && values.word(b).unwrap_or(0) == 0 => Behaviour::Checks,
            GetGlobal { global, .. } if !self.has_started(global) => Behaviour::Checks,
            CallImport { import, .. } => match self.program.import_effects[import] {
                ImportEffect::Mathematical => Behaviour::Computes,
                ImportEffect::Repeatable => Behaviour::Checks,
                _ => Behaviour::Acts,
            },
            Const { .. } | Move { .. } | Unary { .. } | Binary { .. } | Same { .. } => Behaviour::Computes,
            MakeVector { .. } | GetLane { .. } | WithLane { .. } | Lanewise { .. } | Dot { .. } => Behaviour::Computes,
            IsPresent { .. } | IsInstance { .. } => Behaviour::Computes,
            GetField { .. } | GetGlobal { .. } | Length { .. } | Version { .. } => Behaviour::Computes,
            Unwrap { .. } | Cast { .. } | Check { .. } => Behaviour::Checks,
            CheckVersion { .. } | CheckIndex { .. } | GetElement { .. } => Behaviour::Checks,
            New { .. } | NewCollection { .. } => Behaviour::Allocates,
            SetField { .. } | SetGlobal { .. } | SetElement { .. } | Push { .. } => Behaviour::Acts,
            Call { .. } | CallMethod { .. } | Fault { .. } | Spend { .. } | NextTurn { .. } => Behaviour::Acts,
        }
    }
}

/// The places that an instruction touches. `length_of` gives the place of a collection's length.
impl Program<'_> {
    /// The places on which the outcome of `instr` depends, if it computes or checks.
    pub fn reads(&self, instr: &Instr, types: &Table<Reg, Scalar>, length_of: impl Fn(Reg) -> Places) -> Places {
        use Instr::*;
        match *instr {
            GetField { object, cell, .. } => self.places.field(types[object], cell),
            GetGlobal { global, cell, .. } => self.places.global(global, cell),
            Length { collection, .. } | Version { collection, .. } | CheckVersion { collection, .. } => {
                length_of(collection)
            }
            CheckIndex { .. } => Places::POSITIONS,
            GetElement { list, cell, .. } => self.places.element(types[list], cell) | Places::POSITIONS,
            Const { .. } | Move { .. } | Unary { .. } | Binary { .. } | Same { .. } | Check { .. } => Places::NONE,
            MakeVector { .. } | GetLane { .. } | WithLane { .. } | Lanewise { .. } | Dot { .. } => Places::NONE,
            IsPresent { .. } | Unwrap { .. } | IsInstance { .. } | Cast { .. } | CallImport { .. } => Places::NONE,
            New { .. } | NewCollection { .. } | SetField { .. } | SetGlobal { .. } | SetElement { .. } => Places::ALL,
            Push { .. } | Call { .. } | CallMethod { .. } => Places::ALL,
            Fault { .. } | Spend { .. } | NextTurn { .. } => Places::ALL,
        }
    }

    /// The places that `instr` may write.
    pub fn writes(&self, instr: &Instr, types: &Table<Reg, Scalar>, length_of: impl Fn(Reg) -> Places) -> Places {
        use Instr::*;
        match *instr {
            SetField { object, cell, .. } => self.places.field(types[object], cell),
            SetGlobal { global, cell, .. } => self.places.global(global, cell),
            SetElement { list, cell, .. } => self.places.element(types[list], cell),
            Push { list, .. } => length_of(list),
            Call { function, .. } => self.function_writes[function],
            CallMethod { method, .. } => self.method_writes[method],
            CallImport { import, ref arguments, .. } => match self.import_effects[import] {
                ImportEffect::Mathematical | ImportEffect::Repeatable => Places::NONE,
                ImportEffect::Nothing | ImportEffect::Reserves => Places::NONE,
                ImportEffect::Resizes => length_of(arguments[0]),
                ImportEffect::Rearranges => length_of(arguments[0]) | Places::POSITIONS,
                ImportEffect::Anything => Places::ALL,
            },
            Const { .. } | Move { .. } | Unary { .. } | Binary { .. } | Same { .. } => Places::NONE,
            MakeVector { .. } | GetLane { .. } | WithLane { .. } | Lanewise { .. } | Dot { .. } => Places::NONE,
            IsPresent { .. } | Unwrap { .. } | IsInstance { .. } | Cast { .. } => Places::NONE,
            New { .. } | GetField { .. } | GetGlobal { .. } | NewCollection { .. } | Length { .. } => Places::NONE,
            Version { .. } | CheckVersion { .. } | CheckIndex { .. } | GetElement { .. } => Places::NONE,
            Check { .. } | Fault { .. } | Spend { .. } | NextTurn { .. } => Places::NONE,
        }
    }
}
