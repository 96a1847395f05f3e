//! The type rule of each instruction.

use super::{Checked, check_all_assignable, check_assignable, check_literal, look_up};
use crate::arithmetic::LaneOp;
use crate::disassemble::scalar_name;
use crate::world::Role;
use crate::*;

/// The cells of each class and import, worked out once.
pub(super) struct Layouts {
    /// Each cell with whether it may be stored to.
    classes: Table<ClassId, Vec<(Scalar, bool)>>,
    import_parameters: Table<ImportId, Vec<Scalar>>,
}

impl Layouts {
    pub(super) fn of(unit: &Unit) -> Self {
        let field_cells = |field: &Field| {
            let mutable = field.mutable;
            unit.types.cells(field.ty).iter().map(move |&cell| (cell, mutable))
        };
        let class_cells = |class: &Class| class.fields.iter().flat_map(field_cells).collect();
        let parameters = |import: &Import| unit.types.cells_of(import.parameters.iter().copied());
        Self {
            classes: unit.classes.values().iter().map(class_cells).collect(),
            import_parameters: unit.imports.values().iter().map(parameters).collect(),
        }
    }
}

/// Checks the operands of one function's instructions, whose registers are known to exist.
pub(super) struct Operands<'a> {
    pub unit: &'a Unit,
    pub layouts: &'a Layouts,
    pub function: &'a Function,
}

impl Operands<'_> {
    pub(super) fn check(&self, instr: &Instr) -> Checked {
        let unit = self.unit;
        match *instr {
            Instr::Const { dst, value } => check_literal(unit, value, self.type_of(dst)),
            Instr::Move { dst, src } => self.writes(dst, self.type_of(src)),
            Instr::Unary { dst, op, src } => {
                let (operand, result) = op.signature();
                self.reads(src, operand).and(self.writes(dst, result))
            }
            Instr::Binary { dst, op, a, b } => {
                let (operand, result) = op.signature();
                self.reads(a, operand).and(self.reads(b, operand)).and(self.writes(dst, result))
            }
            Instr::Same { dst, a, b } => self.comparable(a, b).and(self.writes(dst, Scalar::Bool)),

            Instr::MakeVector { dst, ref lanes } => {
                let kind = self.vector(dst)?;
                self.reads_all("lanes", lanes, std::iter::repeat_n(kind.lane(), kind.lanes()))
            }
            Instr::GetLane { dst, src, lane } => self.writes(dst, self.lane(src, lane)?),
            Instr::WithLane { dst, src, lane, value } => {
                self.reads(value, self.lane(src, lane)?).and(self.writes(dst, self.type_of(src)))
            }
            Instr::Lanewise { dst, op, a, b } => {
                let kind = self.vector(a)?;
                require!(op != LaneOp::Div || kind.lane() == Scalar::Float, "it divides lanes that are not floats");
                self.reads(b, Scalar::Vector(kind)).and(self.writes(dst, Scalar::Vector(kind)))
            }
            Instr::Dot { dst, a, b } => {
                let kind = self.vector(a)?;
                require!(kind.lane() == Scalar::Float, "its lanes are not floats");
                self.reads(b, Scalar::Vector(kind)).and(self.writes(dst, Scalar::Float))
            }

            Instr::IsPresent { dst, src } => self.referent(src).and(self.writes(dst, Scalar::Bool)),
            Instr::Unwrap { dst, src } => self.writes(dst, Scalar::Ref(self.referent(src)?)),
            Instr::IsInstance { dst, src, class } => self.class_test(src, class).and(self.writes(dst, Scalar::Bool)),
            Instr::Cast { dst, src, class } => {
                self.class_test(src, class)?;
                self.writes(dst, Scalar::object(class))
            }

            Instr::New { dst, class, ref cells } => {
                require!(look_up(&unit.classes, class)?.kind == ClassKind::Concrete, "the class is not concrete");
                self.reads_all("cells", cells, self.layouts.classes[class].iter().map(|cell| cell.0))?;
                self.writes(dst, Scalar::object(class))
            }
            Instr::GetField { dst, object, cell } => self.writes(dst, self.field_cell(object, cell)?.0),
            Instr::SetField { object, cell, value } => self.stores(value, self.field_cell(object, cell)?),
            Instr::GetGlobal { dst, global, cell } => self.writes(dst, self.global_cell(global, cell)?.0),
            Instr::SetGlobal { global, cell, value } => self.stores(value, self.global_cell(global, cell)?),

            Instr::NewCollection { dst } => match self.referent(dst)? {
                Referent::Collection(_) => Ok(()),
                _ => self.wrong_kind(dst, "a collection"),
            },
            Instr::Length { dst, collection } | Instr::Version { dst, collection } => {
                self.collection(collection).and(self.writes(dst, Scalar::Int))
            }
            Instr::CheckVersion { collection, version } => {
                self.collection(collection).and(self.reads(version, Scalar::Int))
            }
            Instr::CheckIndex { list, index } => self.element(list).and(self.reads(index, Scalar::Int)),
            Instr::GetElement { dst, list, index, cell } => {
                self.reads(index, Scalar::Int).and(self.writes(dst, cell_at(self.element(list)?, cell)?))
            }
            Instr::SetElement { list, index, cell, value } => {
                self.reads(index, Scalar::Int).and(self.reads(value, cell_at(self.element(list)?, cell)?))
            }
            Instr::Push { list, ref cells } => self.reads_all("cells", cells, self.element(list)?.iter().copied()),

            Instr::Call { ref results, function, ref arguments } => {
                let callee = look_up(&unit.functions, function)?;
                self.call(arguments, callee.parameters(), results, &callee.results)
            }
            Instr::CallMethod { ref results, method, ref arguments } => {
                let method = look_up(&unit.methods, method)?;
                let (&receiver, rest) = arguments.split_first().ok_or("it has no receiver")?;
                self.reads(receiver, Scalar::object(method.owner))?;
                self.call(rest, &method.parameters, results, &method.results)
            }
            Instr::CallImport { ref results, import, ref arguments } => {
                let result = look_up(&unit.imports, import)?.result;
                self.call(arguments, &self.layouts.import_parameters[import], results, unit.types.cells(result))
            }

            Instr::Check { condition, message } => {
                look_up(&unit.strings, message).and(self.reads(condition, Scalar::Bool))
            }
            Instr::Fault { message } => self.reads(message, Scalar::STRING),
            Instr::Spend { amount } => {
                require!(amount > 0, "it spends nothing");
                Ok(())
            }
            Instr::NextTurn { component, second, class } => {
                require!(
                    matches!(look_up(&unit.classes, class)?.role, Role::Component(_)),
                    "the class is no component"
                );
                self.writes(component, Scalar::object(class).zeroable()).and(self.writes(second, Scalar::Bool))
            }
        }
    }

    fn type_of(&self, reg: Reg) -> Scalar {
        self.function.registers[reg]
    }

    fn reads(&self, reg: Reg, wanted: Scalar) -> Checked {
        check_assignable(self.unit, self.type_of(reg), wanted).map_err(|problem| format!("reading {reg:?}: {problem}"))
    }

    fn writes(&self, reg: Reg, given: Scalar) -> Checked {
        check_assignable(self.unit, given, self.type_of(reg)).map_err(|problem| format!("writing {reg:?}: {problem}"))
    }

    fn reads_all(&self, what: &str, regs: &[Reg], wanted: impl ExactSizeIterator<Item = Scalar>) -> Checked {
        check_all_assignable(self.unit, what, regs.iter().map(|&reg| self.type_of(reg)), wanted)
    }

    fn stores(&self, value: Reg, (cell, mutable): (Scalar, bool)) -> Checked {
        require!(mutable, "it stores to something immutable");
        self.reads(value, cell)
    }

    fn call(&self, arguments: &[Reg], parameters: &[Scalar], results: &Regs, given: &[Scalar]) -> Checked {
        self.reads_all("arguments", arguments, parameters.iter().copied())?;
        check_all_assignable(
            self.unit,
            "results",
            given.iter().copied(),
            results.iter().map(|&reg| self.type_of(reg)),
        )?;
        let mut sorted = results.clone();
        sorted.sort_unstable();
        require!(sorted.is_sorted_by(|a, b| a < b), "two results go to one register");
        Ok(())
    }

    fn wrong_kind<T>(&self, reg: Reg, wanted: &str) -> Checked<T> {
        Err(format!("{reg:?}: expected {wanted}, found {}", scalar_name(self.unit, self.type_of(reg))))
    }

    fn comparable(&self, a: Reg, b: Reg) -> Checked {
        match self.type_of(a).zeroable() {
            Scalar::Nullable(Referent::Object(_)) => self.maybe_object(b),
            same @ (Scalar::Entity | Scalar::Task | Scalar::Prefab | Scalar::Nullable(Referent::Collection(_))) => {
                self.reads(b, same)
            }
            _ => self.wrong_kind(a, "something with an identity"),
        }
    }

    fn vector(&self, reg: Reg) -> Checked<VectorKind> {
        if let Scalar::Vector(kind) = self.type_of(reg) { Ok(kind) } else { self.wrong_kind(reg, "a vector") }
    }

    fn lane(&self, reg: Reg, lane: u8) -> Checked<Scalar> {
        let kind = self.vector(reg)?;
        require!(usize::from(lane) < kind.lanes(), "a {} has no lane {lane}", kind.name());
        Ok(kind.lane())
    }

    fn referent(&self, reg: Reg) -> Checked<Referent> {
        self.type_of(reg).referent().map_or_else(|| self.wrong_kind(reg, "a reference"), Ok)
    }

    fn maybe_object(&self, reg: Reg) -> Checked {
        match self.type_of(reg).referent() {
            Some(Referent::Object(_)) => Ok(()),
            _ => self.wrong_kind(reg, "an object"),
        }
    }

    fn class_test(&self, src: Reg, class: ClassId) -> Checked {
        look_up(&self.unit.classes, class).and(self.maybe_object(src))
    }

    fn field_cell(&self, object: Reg, cell: u32) -> Checked<(Scalar, bool)> {
        match self.type_of(object) {
            Scalar::Ref(Referent::Object(class)) => cell_at(&self.layouts.classes[class], cell),
            _ => self.wrong_kind(object, "an object that cannot be none"),
        }
    }

    fn global_cell(&self, global: GlobalId, cell: u32) -> Checked<(Scalar, bool)> {
        let global = look_up(&self.unit.globals, global)?;
        Ok((cell_at(self.unit.types.cells(global.ty), cell)?, global.mutable))
    }

    fn collection(&self, reg: Reg) -> Checked<&Type> {
        match self.type_of(reg) {
            Scalar::Ref(Referent::Collection(id)) => Ok(&self.unit.types[id]),
            _ => self.wrong_kind(reg, "a collection that cannot be none"),
        }
    }

    /// The cells of an element of `list`.
    fn element(&self, list: Reg) -> Checked<&[Scalar]> {
        match self.collection(list)? {
            Type::List(element) => Ok(self.unit.types.cells(*element)),
            _ => self.wrong_kind(list, "a list"),
        }
    }
}

fn cell_at<T: Copy>(cells: &[T], cell: u32) -> Checked<T> {
    cells.get(cell as usize).copied().ok_or_else(|| format!("there is no cell {cell} among {}", cells.len()))
}
