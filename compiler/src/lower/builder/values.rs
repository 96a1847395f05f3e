//! Makes and takes apart constants, optionals, enums and lists.

use std::ops::Range;

use gambol_bytecode::arithmetic::BinaryOp;
use gambol_bytecode::{ClassId, FORCED_NONE, Instr, Literal, Referent, Reg, Regs, Scalar, TypeId};
use smallvec::smallvec;

use super::Builder;
use crate::hir::{Type, Value};
use crate::lower::constants::ConstantCell;
use crate::lower::types::PayloadHome;
use crate::stack::with_room;

impl Builder<'_, '_> {
    pub fn constant(&mut self, value: &Value, ty: Type) -> Regs {
        let scalars = self.lowering.cells(ty).to_vec();
        match self.lowering.constant_cells(value, ty) {
            Some(cells) => self.constant_cells(cells, &scalars),
            None => self.registers(&scalars),
        }
    }

    fn constant_cells(&mut self, cells: Vec<ConstantCell>, scalars: &[Scalar]) -> Regs {
        let emit_cell = |(cell, &scalar)| match cell {
            ConstantCell::Literal(literal) => self.literal(scalar, literal),
            ConstantCell::Object(class, cells) => {
                let scalars = self.lowering.unit.class_cells(class);
                let cells = with_room(|| self.constant_cells(cells, &scalars));
                self.new_object(class, cells)
            }
        };
        cells.into_iter().zip(scalars).map(emit_cell).collect()
    }

    /// The value of type `ty` whose cells are all zero, such as `none`.
    pub fn zero_value(&mut self, ty: TypeId) -> Regs {
        let cells = self.lowering.unit.types.cells(ty).to_vec();
        self.zeros(&cells)
    }

    /// A `ty` as a `ty?`.
    pub fn wrap(&mut self, ty: TypeId, value: &[Reg]) -> Regs {
        let flag = (!self.lowering.unit.types.is_reference(ty)).then(|| self.bool(true));
        flag.into_iter().chain(value.iter().copied()).collect()
    }

    /// Whether an optional is present, given its first cell.
    pub fn is_present(&mut self, src: Reg) -> Reg {
        match self.scalar_of(src) {
            Scalar::Bool => src,
            _ => self.compute(Scalar::Bool, |dst| Instr::IsPresent { dst, src }),
        }
    }

    /// Faults unless an optional is present, given its first cell.
    pub fn check_present(&mut self, first: Reg) {
        if self.scalar_of(first) == Scalar::Bool {
            let message = self.lowering.string(FORCED_NONE);
            self.emit(Instr::Check { condition: first, message });
        } else {
            self.unwrap(first);
        }
    }

    /// The `ty` in an optional that is known to be present.
    pub fn inside(&mut self, ty: TypeId, optional: &[Reg]) -> Regs {
        let flags = usize::from(!self.lowering.unit.types.is_reference(ty));
        self.narrow(ty, optional.get(flags..).unwrap_or_default())
    }

    /// `optional!`.
    pub fn force(&mut self, ty: TypeId, optional: &[Reg]) -> Regs {
        if !self.lowering.unit.types.is_reference(ty) {
            self.check_present(optional[0]);
        }
        self.inside(ty, optional)
    }

    /// A `ty` that has been kept in cells that can be zero, where its references had to be nullable.
    pub fn narrow(&mut self, ty: TypeId, kept: &[Reg]) -> Regs {
        let cells = self.lowering.unit.types.cells(ty).to_vec();
        let restore = |(&reg, cell)| if matches!(cell, Scalar::Ref(_)) { self.unwrap(reg) } else { reg };
        kept.iter().zip(cells).map(restore).collect()
    }

    /// A reference that is never `none`, or a fault.
    pub fn unwrap(&mut self, src: Reg) -> Reg {
        match self.scalar_of(src) {
            Scalar::Nullable(referent) => self.compute(Scalar::Ref(referent), |dst| Instr::Unwrap { dst, src }),
            _ => src,
        }
    }

    pub fn is_instance(&mut self, src: Reg, class: ClassId) -> Reg {
        self.compute(Scalar::Bool, |dst| Instr::IsInstance { dst, src, class })
    }

    /// An object as a `class`, or a fault.
    pub fn cast(&mut self, src: Reg, class: ClassId) -> Reg {
        let wanted = Scalar::object(class);
        if self.lowering.unit.is_assignable(self.scalar_of(src), wanted) {
            return src;
        }
        self.compute(wanted, |dst| Instr::Cast { dst, src, class })
    }

    /// The variant at `position` of the enum `ty`, from the cells of its members.
    pub fn make_variant(&mut self, ty: Type, position: u32, payload: Regs) -> Regs {
        match &self.lowering.variant(ty, position).home {
            PayloadHome::Object(class) => smallvec![self.new_object(*class, payload)],
            PayloadHome::InPlace(positions) => {
                let scalars = self.lowering.cells(ty).to_vec();
                let mut cells = vec![None; scalars.len()];
                cells[0] = Some(self.int(position.into()));
                positions.iter().zip(payload).for_each(|(&position, reg)| cells[position] = Some(reg));
                // Values are compared and hashed cell by cell, which needs the unused ones to be zero.
                let or_zero =
                    |(cell, scalar): (Option<Reg>, _)| cell.unwrap_or_else(|| self.literal(scalar, Literal::Zero));
                cells.into_iter().zip(scalars).map(or_zero).collect()
            }
        }
    }

    pub fn is_variant(&mut self, ty: Type, position: u32, value: &[Reg]) -> Reg {
        if let PayloadHome::Object(class) = self.lowering.variant(ty, position).home {
            return self.is_instance(value[0], class);
        }
        let wanted = self.int(position.into());
        self.binary(BinaryOp::EqualInt, value[0], wanted)
    }

    /// The members of an enum value that is known to be the variant at `position`.
    pub fn payload(&mut self, ty: Type, position: u32, value: &[Reg]) -> Vec<Regs> {
        let variant = self.lowering.variant(ty, position);
        let cells: Regs = match &variant.home {
            _ if variant.members.is_empty() => Regs::new(),
            PayloadHome::InPlace(positions) => positions.iter().map(|&position| value[position]).collect(),
            PayloadHome::Object(class) => {
                let object = self.cast(value[0], *class);
                let scalars = self.lowering.unit.class_cells(*class);
                self.get_fields(object, 0, &scalars)
            }
        };
        let mut member = |ty, range: &Range<usize>| {
            let ty = self.lowering.type_id(ty);
            self.narrow(ty, &cells[range.clone()])
        };
        variant.members.iter().map(|each| member(each.ty, &each.cells)).collect()
    }

    /// Reads consecutive cells of an object.
    pub fn get_fields(&mut self, object: Reg, first_cell: u32, scalars: &[Scalar]) -> Regs {
        (first_cell..).zip(scalars).map(|(cell, &scalar)| self.get_field(object, cell, scalar)).collect()
    }

    pub fn get_field(&mut self, object: Reg, cell: u32, scalar: Scalar) -> Reg {
        self.compute(scalar, |dst| Instr::GetField { dst, object, cell })
    }

    /// Stores to consecutive cells of an object.
    pub fn set_fields(&mut self, object: Reg, first_cell: u32, values: &[Reg]) {
        for (cell, &value) in (first_cell..).zip(values) {
            self.emit(Instr::SetField { object, cell, value });
        }
    }

    pub fn new_collection(&mut self, ty: TypeId) -> Reg {
        self.compute(Scalar::Ref(Referent::Collection(ty)), |dst| Instr::NewCollection { dst })
    }

    pub fn length(&mut self, collection: Reg) -> Reg {
        self.compute(Scalar::Int, |dst| Instr::Length { dst, collection })
    }

    pub fn version(&mut self, collection: Reg) -> Reg {
        self.compute(Scalar::Int, |dst| Instr::Version { dst, collection })
    }

    pub fn push(&mut self, list: Reg, cells: &[Reg]) {
        self.emit(Instr::Push { list, cells: cells.into() });
    }

    /// Adds `amount` to the `int` in `counter`.
    pub fn advance(&mut self, counter: Reg, amount: i64) {
        let amount = self.int(amount);
        self.emit(Instr::Binary { dst: counter, op: BinaryOp::AddInt, a: counter, b: amount });
    }
}
