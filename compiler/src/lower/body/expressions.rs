//! The walk over expressions, and those that are a few instructions each.

use gambol_bytecode::{Exit, Reg, Regs};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::BodyLowering;
use super::control::Leave;
use crate::hir::{Conversion, ExprId, ExprKind, FieldId, FieldValue, Type};
use crate::lower::builder::{Construction, Quoting, Text};
use crate::lower::imports::Primitive;
use crate::stack::with_room;

impl BodyLowering<'_, '_> {
    /// Emits an expression, and gives its value.
    pub(super) fn expr(&mut self, id: ExprId) -> Regs {
        let ty = self.type_of(id);
        if self.code.lowering.is_refused() {
            return self.code.registers_for(ty);
        }
        let value = with_room(|| self.at(self.source.body[id].span, |walk| walk.value_of(id, ty)));
        if ty == Type::NEVER {
            self.code.exit(Exit::Unreachable);
        }
        // Code that leaves before its end has no value, and what follows it is never run.
        if value.len() == self.code.lowering.cells(ty).len() { value } else { self.unreachable(ty) }
    }

    /// Emits an expression whose value is one cell.
    pub(super) fn scalar(&mut self, id: ExprId) -> Reg {
        self.expr(id)[0]
    }

    /// Ends the open block, and gives a stand-in for the value that no run gets to see.
    pub(super) fn unreachable(&mut self, ty: Type) -> Regs {
        self.code.exit(Exit::Unreachable);
        self.code.registers_for(ty)
    }

    fn value_of(&mut self, id: ExprId, ty: Type) -> Regs {
        match self.source.body[id].kind {
            ExprKind::Error => self.unreachable(ty),
            ExprKind::Constant(ref value) => self.code.constant(value, ty),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Part(..)
            | ExprKind::Element(..) => self.read(id),
            ExprKind::Convert(conversion, operand) => self.convert(conversion, operand, ty),
            ExprKind::Unary(operator, operand) => {
                let operand = self.scalar(operand);
                smallvec![self.code.unary_operator(operator, operand)]
            }
            ExprKind::Binary(operator, a, b) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                smallvec![self.code.binary_operator(operator, a, b)]
            }
            ExprKind::Compare(comparison, a, b) => {
                let (operand, a, b) = (self.type_id_of(a), self.expr(a), self.expr(b));
                smallvec![self.code.compare(comparison, operand, &a, &b)]
            }
            ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Matches(..) => smallvec![self.condition_value(id)],
            ExprKind::Interpolate(ref pieces) => smallvec![self.interpolate(pieces)],
            ExprKind::Tuple(ref items) => items.iter().flat_map(|&item| self.expr(item)).collect(),
            ExprKind::List(ref items) => smallvec![self.list(ty, items)],
            ExprKind::Map(ref entries) => smallvec![self.map(ty, entries)],
            ExprKind::Construct(ref arguments) => self
                .construction(ty, arguments)
                .map(|construction| self.code.construct(construction))
                .unwrap_or_default(),
            ExprKind::Variant(position, ref arguments) => self.variant(ty, position, arguments),
            ExprKind::With(original, ref arguments) => self.with(ty, original, arguments),
            ExprKind::VariantIndex(operand) => smallvec![self.scalar(operand)],
            ExprKind::Call(ref call) => self.call(id, call),
            ExprKind::Lambda(closure) => smallvec![self.closure(closure, ty)],
            ExprKind::Block(ref statements, value) => self.block(statements, value),
            ExprKind::If(condition, then, otherwise) => self.conditional(ty, condition, then, otherwise),
            ExprKind::Match(subject, ref arms) => self.match_arms(ty, subject, arms),
            ExprKind::Background(owner, closure) => self.background(owner, closure),
            ExprKind::Spawn(ref spawn) => self.spawn(spawn),
            ExprKind::Add(entity, ref arguments) => self.add_component(ty, entity, arguments),
            ExprKind::EntityOf(component) => {
                let (component, any) = (self.scalar(component), self.code.lowering.type_id(Type::ANY_COMPONENT));
                self.code.call_primitive_as(Primitive::COMPONENT_ENTITY, vec![any], &[component])
            }
            ExprKind::InState(component, slot) => {
                let object = self.scalar(component);
                smallvec![self.code.in_state(object, self.type_of(component), slot)]
            }
            ExprKind::While(condition, body) => self.statement(|walk| walk.while_loop(condition, body)),
            ExprKind::For(sequence, pattern, body) => self.statement(|walk| walk.for_loop(sequence, pattern, body)),
            ExprKind::Break => self.statement(|walk| walk.leave_loop(|innermost| innermost.done)),
            ExprKind::Continue => self.statement(|walk| walk.leave_loop(|innermost| innermost.next)),
            ExprKind::Return(value) => {
                let value = self.expr(value);
                self.statement(|walk| walk.depart(Leave::Return, &value))
            }
            ExprKind::Goto(ref goto) => self.statement(|walk| walk.goto(goto)),
            ExprKind::Assign(ref place, value) => self.statement(|walk| walk.assign(place, value)),
            ExprKind::Update(ref place, old, value) => self.statement(|walk| walk.update(place, old, value)),
            ExprKind::AssignIfNone(ref place, value) => self.statement(|walk| walk.assign_if_none(place, value)),
            ExprKind::All(ref branches) => self.statement(|walk| walk.group(id, branches, false)),
            ExprKind::Race(ref branches) => self.statement(|walk| walk.group(id, branches, true)),
        }
    }

    /// Emits code that has no value.
    fn statement(&mut self, emit: impl FnOnce(&mut Self)) -> Regs {
        emit(self);
        Regs::new()
    }

    fn convert(&mut self, conversion: Conversion, operand: ExprId, ty: Type) -> Regs {
        let value = self.expr(operand);
        match conversion {
            Conversion::FromInt => smallvec![self.code.convert_number(value[0], ty)],
            Conversion::Wrap => {
                let inner = self.type_id_of(operand);
                self.code.wrap(inner, &value)
            }
            Conversion::Unwrap => {
                let inner = self.code.lowering.type_id(ty);
                self.code.force(inner, &value)
            }
            Conversion::Upcast => value,
            Conversion::Downcast => self.downcast(self.type_of(operand), &value, ty),
            Conversion::Splat => smallvec![self.code.make_vector(ty, &value)],
            Conversion::FromNever => self.unreachable(ty),
        }
    }

    /// A value as the type that it was tested to have. In generic code either type may turn out to be no object.
    pub(super) fn downcast(&mut self, from: Type, value: &[Reg], to: Type) -> Regs {
        let program = self.source.program;
        if from == to {
            return value.into();
        }
        if let Some(present) = program.types.inside_optional(from) {
            let ty = self.code.lowering.type_id(present);
            let inside = self.code.force(ty, value);
            return with_room(|| self.downcast(present, &inside, to));
        }
        if !program.is_object(from) || !program.is_object(to) {
            return self.unreachable(to);
        }
        let class = self.code.lowering.source_class(to);
        smallvec![self.code.cast(value[0], class)]
    }

    fn interpolate(&mut self, pieces: &[ExprId]) -> Reg {
        let mut text = Text::default();
        for &piece in pieces {
            let (ty, value) = (self.type_of(piece), self.expr(piece));
            self.at(self.source.body[piece].span, |walk| walk.code.append_value(&mut text, ty, &value, Quoting::Bare));
        }
        self.code.join(text)
    }

    /// Evaluates arguments in the order written.
    pub(super) fn field_values(&mut self, arguments: &[FieldValue]) -> FxHashMap<FieldId, Regs> {
        arguments.iter().map(|argument| (argument.field, self.expr(argument.value))).collect()
    }

    /// Starts to build a value of the declared type `ty`.
    pub(super) fn construction(&mut self, ty: Type, arguments: &[FieldValue]) -> Option<Construction> {
        Some(Construction::new(ty, self.source.program.named(ty)?, self.field_values(arguments)))
    }

    fn variant(&mut self, ty: Type, position: u32, arguments: &[FieldValue]) -> Regs {
        let Some(mut construction) = self.construction(ty, arguments) else { return Regs::new() };
        let fields = &self.code.lowering.variants_of(ty)[position as usize].fields;
        let payload = self.code.field_cells(&mut construction, fields);
        self.code.make_variant(ty, position, payload)
    }

    fn with(&mut self, ty: Type, original: ExprId, arguments: &[FieldValue]) -> Regs {
        let (mut cells, members) = (self.expr(original), self.code.lowering.members(ty));
        for argument in arguments {
            let member = &members[self.source.program[argument.field].position as usize];
            cells[member.cells.clone()].copy_from_slice(&self.expr(argument.value));
        }
        cells
    }
}
