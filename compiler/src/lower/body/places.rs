//! Reads of parts of stored values, and assignments. Either touches only the cells that it is about.

use std::ops::Range;

use gambol_bytecode::{Instr, Reg, Regs};
use smallvec::smallvec;

use super::BodyLowering;
use crate::hir::{ExprId, ExprKind, LocalId, Place, PlaceRoot, Step, Type, TypeKind};
use crate::lower::builder::{Location, Storage};
use crate::stack::with_room;

/// A place whose operands have been evaluated.
pub(super) struct Target {
    whole: Location,
    /// The first cells of the optionals on the way, which have to be present at each read and store.
    optionals: Vec<usize>,
    /// The cells of the part, and its type. For a lane, those of its vector.
    cells: Range<usize>,
    ty: Type,
    lane: Option<u8>,
}

impl BodyLowering<'_, '_> {
    /// Evaluates a variable, global, field, item, lane or element.
    pub(super) fn read(&mut self, id: ExprId) -> Regs {
        if let ExprKind::Part(vector, lane) = self.source.body[id].kind
            && self.is_vector(self.type_of(vector))
        {
            let vector = self.scalar(vector);
            return smallvec![self.code.lane(vector, lane as u8)];
        }
        let (location, cells) = self.find(id);
        self.code.load(&location, cells)
    }

    fn is_vector(&self, ty: Type) -> bool {
        matches!(self.source.program.types.kind(ty), TypeKind::Vector(_))
    }

    /// Evaluates the operands of an expression, and says where its value lies.
    fn find(&mut self, id: ExprId) -> (Location, Range<usize>) {
        let program = self.source.program;
        let location = match self.source.body[id].kind {
            ExprKind::Local(local) => self.local_location(local),
            ExprKind::Global(global) => self.code.global_location(global),
            ExprKind::Element(list, index) => self.root_location(PlaceRoot::Element(list, index), self.type_of(id)),
            ExprKind::Field(object, field) if program.is_object(self.type_of(object)) => {
                self.root_location(PlaceRoot::Field(object, field), self.type_of(id))
            }
            ExprKind::Field(whole, field) => return self.find_member(whole, program[field].position),
            ExprKind::Part(whole, position) if !self.is_vector(self.type_of(whole)) => {
                return self.find_member(whole, position);
            }
            _ => Location { storage: Storage::Value(self.expr(id)), ty: self.type_of(id) },
        };
        let count = self.code.lowering.cells(location.ty).len();
        (location, 0..count)
    }

    fn find_member(&mut self, whole: ExprId, position: u32) -> (Location, Range<usize>) {
        let (location, cells) = with_room(|| self.find(whole));
        (location, self.member_cells(self.type_of(whole), cells.start, position))
    }

    /// The cells of a member of the tuple or struct whose own cells begin at `start`.
    fn member_cells(&mut self, whole: Type, start: usize, position: u32) -> Range<usize> {
        let member = &self.code.lowering.members(whole)[position as usize];
        start + member.cells.start..start + member.cells.end
    }

    fn root_location(&mut self, root: PlaceRoot, ty: Type) -> Location {
        let storage = match root {
            PlaceRoot::Local(local) => return self.local_location(local),
            PlaceRoot::Global(global) => return self.code.global_location(global),
            PlaceRoot::Field(owner, field) => {
                let object = self.scalar(owner);
                return self.code.field_location(object, self.type_of(owner), field);
            }
            PlaceRoot::Element(list, index) => Storage::Element { list: self.scalar(list), index: self.scalar(index) },
            PlaceRoot::Entry(map, key) => Storage::Entry(
                self.type_of(map),
                [map, key].into_iter().flat_map(|operand| self.expr(operand)).collect(),
            ),
        };
        Location { storage, ty }
    }

    /// Evaluates the operands of a place.
    pub(super) fn target(&mut self, place: &Place) -> Target {
        let ty = self.source.concrete(place.root_type);
        let whole = self.root_location(place.root, ty);
        let cells = 0..self.code.lowering.cells(ty).len();
        let mut target = Target { whole, optionals: Vec::new(), cells, ty, lane: None };
        for &(step, inner) in &place.path {
            let (start, inner) = (target.cells.start, self.source.concrete(inner));
            target.cells = match step {
                Step::Part(lane) if self.is_vector(target.ty) => return Target { lane: Some(lane as u8), ..target },
                Step::Part(position) => self.member_cells(target.ty, start, position),
                Step::Field(field) => self.member_cells(target.ty, start, self.source.program[field].position),
                Step::Unwrap => {
                    target.optionals.push(start);
                    target.cells.end - self.code.lowering.cells(inner).len()..target.cells.end
                }
            };
            target.ty = inner;
        }
        target
    }

    fn check_optionals(&mut self, target: &Target) {
        for &cell in &target.optionals {
            let first = self.code.load(&target.whole, cell..cell + 1)[0];
            self.code.check_present(first);
        }
    }

    pub(super) fn load(&mut self, target: &Target) -> Regs {
        self.check_optionals(target);
        let (kept, ty) = (self.code.load(&target.whole, target.cells.clone()), self.code.lowering.type_id(target.ty));
        let value = self.code.narrow(ty, &kept);
        match target.lane {
            Some(lane) => smallvec![self.code.lane(value[0], lane)],
            None => value,
        }
    }

    pub(super) fn store(&mut self, target: &Target, value: &[Reg]) {
        self.check_optionals(target);
        let Some(lane) = target.lane else { return self.code.store(&target.whole, target.cells.start, value) };
        let src = self.code.load(&target.whole, target.cells.clone())[0];
        let vector =
            self.code.compute(self.code.scalar_of(src), |dst| Instr::WithLane { dst, src, lane, value: value[0] });
        self.code.store(&target.whole, target.cells.start, &[vector]);
    }

    pub(super) fn assign(&mut self, place: &Place, value: ExprId) {
        let (target, value) = (self.target(place), self.expr(value));
        self.store(&target, &value);
    }

    pub(super) fn update(&mut self, place: &Place, old: LocalId, value: ExprId) {
        let target = self.target(place);
        let old_value = self.load(&target);
        self.bind(old, &old_value);
        let value = self.expr(value);
        self.store(&target, &value);
    }

    pub(super) fn assign_if_none(&mut self, place: &Place, value: ExprId) {
        let target = self.target(place);
        let old = self.load(&target);
        let (is_present, absent, after) = (self.code.is_present(old[0]), self.code.new_block(), self.code.new_block());
        self.code.branch(is_present, after, absent);
        self.code.enter(absent);
        let value = self.expr(value);
        self.store(&target, &value);
        self.code.fall_into(after);
    }
}
