//! Builds one function: its registers and blocks here, and operations on whole values in the submodules.
//!
//! A value is a list of registers, one for each of its cells. Each temporary has a register of its own, so a value
//! stays good however much code runs after it.

mod arithmetic;
mod calls;
mod compare;
mod construct;
mod extract;
mod show;
mod split;
mod storage;
mod values;
mod waits;

use gambol_bytecode::arithmetic::{BinaryOp, UnaryOp};
use gambol_bytecode::flow::Liveness;
use gambol_bytecode::{
    Block, BlockId, ClassId, Exit, Function, Instr, Literal, Reg, Regs, Scalar, SiteId, Step, StringId, limits,
};

pub(super) use self::calls::Target;
pub(super) use self::compare::{Likeness, equal_function, less_function};
pub(super) use self::construct::Construction;
pub(super) use self::show::{Quoting, Text, class_name_function, show_function};
pub(super) use self::storage::{Location, Storage};
pub(super) use self::waits::Waiting;
use super::Lowering;
use super::dispatch::Returns;
use crate::hir::Type;
use crate::source::Span;

/// A function under construction.
pub(super) struct Builder<'l, 'p> {
    pub lowering: &'l mut Lowering<'p>,
    function: Function,
    /// Where instructions go. `None` after a jump: what is emitted then can never run, and is dropped.
    current: Option<BlockId>,
    /// What stack traces call the function. Code that is made up, or the library's, stays out of them.
    title: Option<StringId>,
    /// The site of the steps that cannot fault: the innermost loop, or the function. Spent fuel is reported there.
    pub landmark: Option<SiteId>,
    /// The user's code that is blamed if the function as a whole is past a limit.
    origin: Span,
    /// The instructions and blocks so far, dropped ones included.
    size: usize,
    /// Present if the function may wait.
    waits: Option<waits::Waits>,
}

impl<'l, 'p> Builder<'l, 'p> {
    /// Starts a function that does not wait.
    pub fn new(lowering: &'l mut Lowering<'p>, name: String, results: Vec<Scalar>) -> Self {
        let function = Function { name, results, ..Function::default() };
        let origin = lowering.span;
        let mut builder =
            Self { lowering, function, current: None, title: None, landmark: None, origin, size: 0, waits: None };
        builder.current = Some(builder.new_block());
        builder
    }

    /// Starts a function whose result is a type of the source.
    pub fn returning(lowering: &'l mut Lowering<'p>, name: String, returns: Returns) -> Self {
        let results = lowering.result_cells(returns);
        let mut builder = Self::new(lowering, name, results);
        if returns.waits {
            builder.begin_waiting(returns.ty);
        }
        builder
    }

    /// Lets the function show in stack traces, which then follow the span of the lowering.
    pub fn set_title(&mut self, title: &str) {
        self.title = Some(self.lowering.string(title));
        self.landmark = self.site();
    }

    pub fn title(&self) -> Option<String> {
        Some(self.lowering.unit.strings[self.title?].clone())
    }

    /// Emits code that adds no frame to a stack trace.
    pub fn untraced<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let title = self.title.take();
        let emitted = emit(self);
        self.title = title;
        emitted
    }

    pub fn name(&self) -> &str {
        &self.function.name
    }

    /// The frame of a stack trace for the current span.
    pub fn site(&mut self) -> Option<SiteId> {
        Some(self.lowering.site(self.title?))
    }

    /// Adds a parameter. All of them come before any other register.
    pub fn parameter(&mut self, scalar: Scalar) -> Reg {
        debug_assert_eq!(self.function.parameter_count as usize, self.function.registers.len());
        self.function.parameter_count += 1;
        self.register(scalar)
    }

    pub fn parameters(&mut self, scalars: &[Scalar]) -> Regs {
        scalars.iter().map(|&scalar| self.parameter(scalar)).collect()
    }

    /// Adds the parameters that take a value of type `ty`.
    pub fn value_parameter(&mut self, ty: Type) -> Regs {
        let cells = self.lowering.cells(ty).to_vec();
        self.parameters(&cells)
    }

    pub fn register(&mut self, scalar: Scalar) -> Reg {
        self.function.registers.push(scalar)
    }

    pub fn registers(&mut self, scalars: &[Scalar]) -> Regs {
        scalars.iter().map(|&scalar| self.register(scalar)).collect()
    }

    /// Unwritten registers for a value of type `ty`.
    pub fn registers_for(&mut self, ty: Type) -> Regs {
        self.lowering.cells(ty).iter().map(|&cell| self.function.registers.push(cell)).collect()
    }

    pub fn scalar_of(&self, reg: Reg) -> Scalar {
        self.function.registers[reg]
    }

    pub fn emit(&mut self, instr: Instr) {
        self.grow();
        if let Some(current) = self.current {
            let site = if can_fault(&instr) { self.site() } else { self.landmark };
            self.function.blocks[current].steps.push(Step { instr, site });
        }
    }

    /// Emits the instruction that `make` gives for a new register, and gives that register.
    pub fn compute(&mut self, scalar: Scalar, make: impl FnOnce(Reg) -> Instr) -> Reg {
        let dst = self.register(scalar);
        self.emit(make(dst));
        dst
    }

    pub fn literal(&mut self, scalar: Scalar, value: Literal) -> Reg {
        self.compute(scalar, |dst| Instr::Const { dst, value })
    }

    pub fn int(&mut self, value: i64) -> Reg {
        self.literal(Scalar::Int, Literal::Int(value))
    }

    pub fn bool(&mut self, value: bool) -> Reg {
        self.literal(Scalar::Bool, Literal::Bool(value))
    }

    pub fn string(&mut self, text: &str) -> Reg {
        let id = self.lowering.string(text);
        self.literal(Scalar::STRING, Literal::String(id))
    }

    pub fn zeros(&mut self, scalars: &[Scalar]) -> Regs {
        scalars.iter().map(|&scalar| self.literal(scalar, Literal::Zero)).collect()
    }

    pub fn unary(&mut self, op: UnaryOp, src: Reg) -> Reg {
        self.compute(op.signature().1, |dst| Instr::Unary { dst, op, src })
    }

    pub fn binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        self.compute(op.signature().1, |dst| Instr::Binary { dst, op, a, b })
    }

    pub fn new_object(&mut self, class: ClassId, cells: Regs) -> Reg {
        self.compute(Scalar::object(class), |dst| Instr::New { dst, class, cells })
    }

    pub fn assign(&mut self, targets: &[Reg], values: &[Reg]) {
        for (&dst, &src) in targets.iter().zip(values) {
            self.emit(Instr::Move { dst, src });
        }
    }

    /// The present contents of registers that may be written again.
    pub fn copy(&mut self, values: &[Reg]) -> Regs {
        values.iter().map(|&src| self.compute(self.scalar_of(src), |dst| Instr::Move { dst, src })).collect()
    }

    /// A block that faults if it is reached, until it is given another exit.
    pub fn new_block(&mut self) -> BlockId {
        self.grow();
        self.function.blocks.push(Block { steps: Vec::new(), exit: Exit::Unreachable })
    }

    /// Goes on in `block`. Code that was still open ends where it is, as unreachable.
    pub fn enter(&mut self, block: BlockId) {
        self.current = Some(block);
    }

    /// Sets aside the open block, so that others can be filled before [`resume`](Self::resume).
    pub fn suspend(&mut self) -> Option<BlockId> {
        self.current.take()
    }

    pub fn resume(&mut self, suspended: Option<BlockId>) {
        self.current = suspended;
    }

    pub fn exit(&mut self, exit: Exit) {
        if let Some(current) = self.current.take() {
            self.function.blocks[current].exit = exit;
        }
    }

    pub fn jump(&mut self, target: BlockId) {
        self.exit(Exit::Jump(target));
    }

    /// Jumps to `block`, and goes on there.
    pub fn fall_into(&mut self, block: BlockId) {
        self.jump(block);
        self.enter(block);
    }

    pub fn branch(&mut self, condition: Reg, then: BlockId, otherwise: BlockId) {
        self.exit(Exit::Branch { condition, then, otherwise });
    }

    /// Goes on if `condition` holds, and else to `otherwise`.
    pub fn require(&mut self, condition: Reg, otherwise: BlockId) {
        let then = self.new_block();
        self.branch(condition, then, otherwise);
        self.enter(then);
    }

    /// Emits code that runs only if `condition` holds.
    pub fn when(&mut self, condition: Reg, then: impl FnOnce(&mut Self)) {
        let after = self.new_block();
        self.require(condition, after);
        then(self);
        self.fall_into(after);
    }

    /// The value of `then` if `condition` holds, and else that of `otherwise`.
    pub fn choose(
        &mut self,
        condition: Reg,
        cells: &[Scalar],
        then: impl FnOnce(&mut Self) -> Regs,
        otherwise: impl FnOnce(&mut Self) -> Regs,
    ) -> Regs {
        let (result, second, after) = (self.registers(cells), self.new_block(), self.new_block());
        self.require(condition, second);
        let value = then(self);
        self.assign(&result, &value);
        self.jump(after);
        self.enter(second);
        let value = otherwise(self);
        self.assign(&result, &value);
        self.fall_into(after);
        result
    }

    pub fn fault(&mut self, message: Reg) {
        self.emit(Instr::Fault { message });
        self.exit(Exit::Unreachable);
    }

    /// Ends the call. A function that may wait also says that it has not paused.
    pub fn give(&mut self, values: &[Reg]) {
        let frame = self.waits.is_some().then(|| self.literal(self.function.results[0], Literal::Zero));
        self.exit(Exit::Return(frame.into_iter().chain(values.iter().copied()).collect()));
    }

    /// Ends the call and the function.
    pub fn finish_with(mut self, values: &[Reg]) -> Function {
        self.give(values);
        self.finish()
    }

    /// Gives the function. If it waits, this is the part that starts it, and the rest has been added to the unit.
    pub fn finish(mut self) -> Function {
        let resumed_at = std::mem::replace(&mut self.lowering.span, self.origin);
        self.lowering.check_call_width(Scalar::total_words(self.function.parameters()));
        if !self.lowering.is_refused() {
            self.split_at_waits();
        }
        let function = extract::reachable_part(self.function);
        let may_be_crowded = 2 * function.blocks.len() * function.registers.len() > limits::LIVE_REGISTERS;
        if may_be_crowded && !self.lowering.is_refused() && Liveness::of(&function).is_none() {
            self.lowering.refuse_crowded_function();
        }
        self.lowering.span = resumed_at;
        function
    }

    /// A block counts as an instruction, since it may have to spend fuel.
    fn grow(&mut self) {
        self.size += 1;
        if self.size == limits::FUNCTION_STEPS {
            self.lowering.span = self.origin;
            self.lowering.refuse_long_function();
        }
    }
}

/// Whether a stack trace can pass through `instr`.
fn can_fault(instr: &Instr) -> bool {
    match instr {
        Instr::Binary { op, .. } => op.can_fault(),
        Instr::Const { .. }
        | Instr::Move { .. }
        | Instr::Unary { .. }
        | Instr::Same { .. }
        | Instr::MakeVector { .. }
        | Instr::GetLane { .. }
        | Instr::WithLane { .. }
        | Instr::Lanewise { .. }
        | Instr::Dot { .. }
        | Instr::IsPresent { .. }
        | Instr::IsInstance { .. }
        | Instr::GetField { .. }
        | Instr::SetField { .. }
        | Instr::Length { .. }
        | Instr::Version { .. } => false,
        _ => true,
    }
}
