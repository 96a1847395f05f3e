//! Translates one function from bytecode to Cranelift's IR.
//!
//! Blocks are visited once each, in reverse postorder. Along the way the translator carries the value of each register,
//! which is all that it takes to build SSA ([`control`]), and what is [known](knowledge) about memory, which spares
//! loads and checks. Cranelift is left with instruction selection and registers.

mod arithmetic;
mod calls;
mod choice;
mod cold;
mod control;
mod division;
mod frame;
mod knowledge;
mod lists;
mod literals;
mod loops;
mod objects;
mod places;
mod ranges;
mod roots;
mod shortcuts;
mod vectors;
mod world;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, Value};
use gambol_bytecode::flow::{self, Liveness};
use gambol_bytecode::{BlockId, Function, FunctionId, Instr, Literal, Reg, SiteId, Step, Table};
use gambol_vm::Program;
use gambol_vm::abi::Trap;

use self::cold::FaultExits;
use self::control::Junction;
use self::frame::Frame;
use self::knowledge::Knowledge;
use self::loops::Loops;
use self::roots::LiveReferences;
use crate::backend::Shared;
use crate::compiler::{CompileError, Effort};
use crate::convention::{Cell, script_signature};
use crate::emitter::{Emitter, Values};
use crate::limits;
use crate::memory::CodeMemory;
use crate::runtime::{Cause, Records};

/// What the code of a function may point at.
pub(crate) struct Surroundings<'a> {
    pub shared: &'a Shared,
    pub memory: &'a CodeMemory,
    pub records: &'a mut Records,
    pub slow_path_glue: usize,
    pub effort: Effort,
}

/// Builds the function `id` in `target`, which is empty.
pub(crate) fn translate(id: FunctionId, around: Surroundings, target: &mut ir::Function) -> Result<(), CompileError> {
    let program = &*around.shared.program;
    let function = &program.unit().functions[id];
    let too_many = CompileError::TooLarge("live registers", gambol_bytecode::limits::LIVE_REGISTERS);
    let liveness = &Liveness::of(function).ok_or(too_many)?;
    let order = flow::reverse_postorder(function);
    let loops = &Loops::find(program, function, &order);
    let signature = script_signature(Cell::all(function.parameters()), Cell::all(&function.results));
    let (mut emit, parameters) = Emitter::start(target, signature);
    // A register is never read before it is written, so what the others start as does not matter.
    let values = function.registers.ids().map(|reg| parameters.get(reg.0 as usize).copied().unwrap_or(Value::new(0)));

    let mut translator = Translator {
        program,
        id,
        function,
        liveness,
        loops,
        around,
        values: values.collect(),
        known: Knowledge::default(),
        site: None,
        live_references: LiveReferences::new(function),
        junctions: function.blocks.ids().map(|_| Junction::default()).collect(),
        frame: Frame::new(&mut emit),
        exits: FaultExits::default(),
        emit,
    };
    translator.check_depth();
    order.into_iter().try_for_each(|block| translator.block(block))?;
    translator.finish_fault_exits();
    Ok(())
}

struct Translator<'a> {
    program: &'a Program,
    id: FunctionId,
    function: &'a Function,
    liveness: &'a Liveness,
    loops: &'a Loops,
    around: Surroundings<'a>,
    emit: Emitter<'a>,
    /// What each live register holds, here.
    values: Table<Reg, Value>,
    known: Knowledge,
    /// That of the step that is being translated.
    site: Option<SiteId>,
    live_references: LiveReferences,
    junctions: Table<BlockId, Junction>,
    frame: Frame,
    exits: FaultExits,
}

impl Translator<'_> {
    fn block(&mut self, id: BlockId) -> Result<(), CompileError> {
        let block = &self.function.blocks[id];
        if !self.is_reached(id) {
            return Ok(());
        }
        self.enter(id);
        self.live_references.start_block(self.program, self.function, self.liveness, block)?;
        let mut position = 0;
        while let rest @ [step, ..] = &block.steps[position..] {
            if let Some((list, length)) = literals::long_literal(rest) {
                self.fill_list(list, position, &rest[..length]);
                position += length;
            } else {
                self.start_step(position, step);
                self.instruction(&step.instr);
                position += 1;
            }
            if self.emit.function().dfg.num_insts() > limits::CRANELIFT_INSTRUCTIONS {
                return Err(CompileError::TooLarge("machine instructions", limits::CRANELIFT_INSTRUCTIONS));
            }
        }
        self.site = None;
        self.leave(&block.exit);
        Ok(())
    }

    fn start_step(&mut self, position: usize, step: &Step) {
        self.site = step.site;
        self.live_references.move_to(position);
    }

    fn instruction(&mut self, instr: &Instr) {
        match *instr {
            Instr::Const { dst, value } => self.values[dst] = self.literal(self.cell(dst), value),
            Instr::Move { dst, src } => self.values[dst] = self.values[src],
            Instr::Unary { dst, op, src } => self.values[dst] = self.unary(op, self.values[src]),
            Instr::Binary { dst, op, a, b } => self.values[dst] = self.binary(op, self.values[a], self.values[b]),
            Instr::Same { dst, a, b } => self.values[dst] = self.compare(IntCC::Equal, self.values[a], self.values[b]),

            Instr::MakeVector { dst, ref lanes } => self.values[dst] = self.make_vector(self.cell(dst), lanes),
            Instr::GetLane { dst, src, lane } => self.values[dst] = self.get_lane(src, lane),
            Instr::WithLane { dst, src, lane, value } => self.values[dst] = self.with_lane(src, lane, value),
            Instr::Lanewise { dst, op, a, b } => self.values[dst] = self.lanewise(op, self.values[a], self.values[b]),
            Instr::Dot { dst, a, b } => self.values[dst] = self.dot(a, b),

            Instr::IsPresent { dst, src } => {
                let none = self.emit.word(0);
                self.values[dst] = self.compare(IntCC::NotEqual, self.values[src], none);
            }
            Instr::Unwrap { dst, src } => {
                self.require(self.values[src], Trap::ForcedNone);
                self.values[dst] = self.values[src];
            }
            Instr::IsInstance { dst, src, class } => self.values[dst] = self.is_instance(src, class),
            Instr::Cast { dst, src, class } => self.values[dst] = self.cast(src, class),

            Instr::New { dst, class, ref cells } => self.values[dst] = self.new_object(class, cells),
            Instr::GetField { dst, object, cell } => self.values[dst] = self.read(self.field(object, cell)),
            Instr::SetField { object, cell, value } => self.write(self.field(object, cell), self.values[value]),
            Instr::GetGlobal { dst, global, cell } => {
                let location = self.started_global(global, cell);
                self.values[dst] = self.read(location);
            }
            Instr::SetGlobal { global, cell, value } => {
                let location = self.started_global(global, cell);
                self.write(location, self.values[value]);
            }

            Instr::NewCollection { dst } => self.values[dst] = self.new_collection(dst),
            Instr::Length { dst, collection } => self.values[dst] = self.length(collection),
            Instr::Version { dst, collection } => self.values[dst] = self.version(collection),
            Instr::CheckVersion { collection, version } => self.check_version(collection, version),
            Instr::CheckIndex { list, index } => self.check_index(list, index),
            Instr::GetElement { dst, list, index, cell } => {
                let location = self.checked_element(list, index, cell);
                self.values[dst] = self.read(location);
            }
            Instr::SetElement { list, index, cell, value } => {
                let location = self.checked_element(list, index, cell);
                self.write(location, self.values[value]);
            }
            Instr::Push { list, ref cells } => self.push(list, cells),

            Instr::Call { ref results, function, ref arguments } => self.call(results, function, arguments),
            Instr::CallMethod { ref results, method, ref arguments } => self.call_method(results, method, arguments),
            Instr::CallImport { ref results, import, ref arguments } => self.call_import(results, import, arguments),

            Instr::Check { condition, message } => self.require(self.values[condition], Trap::Check(message)),
            Instr::Fault { message } => {
                // As a check that never holds, it leaves a block for whatever the bytecode has after it.
                let (never, failure) = (self.emit.word(0), self.failure(Cause::Message, &[self.values[message]]));
                self.emit.go_on_if(never, failure, &[]);
            }
            Instr::Spend { amount } => self.spend(amount),
            Instr::NextTurn { component, second, class } => {
                (self.values[component], self.values[second]) = self.next_turn(class);
            }
        }
    }

    fn literal(&mut self, cell: Cell, literal: Literal) -> Value {
        match literal {
            Literal::Zero => self.emit.zero(cell.ty),
            Literal::Int(value) => self.emit.word(value as u64),
            Literal::Float(bits) => self.emit.ins().f64const(ir::immediates::Ieee64::with_bits(bits)),
            Literal::Bool(value) => self.emit.word(value.into()),
            Literal::Vector(lanes) => self.emit.vector(cell.ty, lanes),
            Literal::String(string) => self.emit.word(self.program.string_word(string)),
            Literal::Prefab(prefab) => self.emit.word(prefab.0.into()),
        }
    }

    fn cell(&self, reg: Reg) -> Cell {
        Cell::of(self.function.registers[reg])
    }

    fn cells(&self, regs: &[Reg]) -> Vec<Cell> {
        regs.iter().map(|&reg| self.cell(reg)).collect()
    }

    fn bytes_of(&self, regs: &[Reg]) -> usize {
        regs.iter().map(|&reg| self.cell(reg).bytes).sum()
    }

    fn values_of(&self, regs: &[Reg]) -> Values {
        regs.iter().map(|&reg| self.values[reg]).collect()
    }

    fn assign(&mut self, regs: &[Reg], values: &[Value]) {
        regs.iter().zip(values).for_each(|(&reg, &value)| self.values[reg] = value);
    }
}
