//! The paths that are rarely taken: faults, which leave the function, and slow paths, which come back.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use gambol_vm::abi::Trap;

use super::Translator;
use crate::convention::{Cell, STATUS, slow_path_signature};
use crate::emitter::{Address, Values};
use crate::runtime::{self, Cause, Failure, Request, Service, SlowPath};

/// The blocks in which all of a function's faults end. Each is made when it is first needed.
#[derive(Default)]
pub(super) struct FaultExits {
    /// Takes the address of a [`Failure`], records it, and unwinds.
    record: Option<Block>,
    /// Returns with the status of a fault.
    unwind: Option<Block>,
}

impl Translator<'_> {
    /// Faults with `trap` if `condition` is zero.
    pub(super) fn require(&mut self, condition: Value, trap: Trap) {
        let failure = self.failure(Cause::Trap(trap), &[]);
        self.emit.go_on_if(condition, failure, &[]);
    }

    /// Passes on the fault of a callee, unless its `status` is zero.
    pub(super) fn pass_on_fault(&mut self, status: Value) {
        let failure = if self.site.is_some() { self.failure(Cause::Passed, &[]) } else { self.unwind_block() };
        self.emit.go_on_unless(status, failure, &[]);
    }

    /// A block that ends the function with a fault of the current step.
    pub(super) fn failure(&mut self, cause: Cause, operands: &[Value]) -> Block {
        let (current, block) = (self.emit.current_block(), self.emit.cold_block());
        self.emit.switch_to(block);
        // Operands go through memory. As arguments, they would draw hot values into the registers that the call needs.
        if !operands.is_empty() {
            let words = self.frame.words(&mut self.emit, operands.len() * Cell::WORD.bytes);
            self.emit.store_cells(std::iter::repeat(Cell::WORD), operands, Address(words, 0));
        }
        let failure = self.emit.address(self.around.records.keep(Failure { cause, site: self.site }));
        let record = *self.exits.record.get_or_insert_with(|| self.emit.cold_block());
        self.emit.jump(record, &[failure]);
        self.emit.switch_to(current);
        block
    }

    fn unwind_block(&mut self) -> Block {
        *self.exits.unwind.get_or_insert_with(|| self.emit.cold_block())
    }

    pub(super) fn finish_fault_exits(&mut self) {
        if let Some(record) = self.exits.record {
            self.emit.switch_to(record);
            let failure = self.emit.parameter(record, I64);
            let (machine, operands) = (self.emit.machine(), self.frame.words(&mut self.emit, 0));
            self.emit.call_rust(runtime::fail as *const (), &[machine, failure, operands], &[]);
            let unwind = self.unwind_block();
            self.emit.jump(unwind, &[]);
        }
        if let Some(unwind) = self.exits.unwind {
            self.emit.switch_to(unwind);
            let mut results = Values::from_slice(&[self.emit.ins().iconst(STATUS, 1)]);
            results.extend(Cell::all(&self.function.results).map(|cell| self.emit.zero(cell.ty)));
            self.emit.ins().return_(&results);
        }
    }

    /// Gives the word that `usual` makes if `condition` is not zero, and else that of `rare`, which is cold.
    /// Neither may add to what is known.
    pub(super) fn usually(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (rare_block, after) = (self.emit.cold_block(), self.emit.following_block());
        self.emit.go_on_if(condition, rare_block, &[]);
        let word = usual(self);
        self.emit.jump(after, &[word]);
        self.emit.switch_to(rare_block);
        let word = rare(self);
        self.emit.jump(after, &[word]);
        self.emit.switch_to(after);
        self.emit.parameter(after, I64)
    }

    /// Runs `rare`, which is cold, unless `condition` is zero. It may not add to what is known.
    pub(super) fn rarely(&mut self, condition: Value, rare: impl FnOnce(&mut Self)) {
        let rare_block = self.emit.cold_block();
        self.emit.go_on_unless(condition, rare_block, &[]);
        let after = self.emit.current_block();
        self.emit.switch_to(rare_block);
        rare(self);
        self.emit.jump(after, &[]);
        self.emit.switch_to(after);
    }

    /// Asks for a service that cannot fault.
    pub(super) fn request(&mut self, service: Service, operand: Option<Value>) -> Address {
        let request = self.frame.request(&mut self.emit, 0);
        let path = self.emit.address(self.around.records.keep(SlowPath { service, site: self.site }));
        self.emit.store(path, Address(request, Request::PATH));
        if let Some(operand) = operand {
            self.emit.store(operand, Address(request, Request::WORD));
        }
        self.call_code(slow_path_signature(), self.around.slow_path_glue, &[request]);
        Address(request, Request::WORD)
    }

    /// Asks for a service, and gives its answer or passes on its fault.
    pub(super) fn request_answer(&mut self, service: Service, operand: Option<Value>) -> Value {
        let answer = self.request(service, operand);
        let (answer, unwind) = (self.emit.load(I64, answer), self.unwind_block());
        self.emit.go_on_if(answer, unwind, &[]);
        answer
    }
}
