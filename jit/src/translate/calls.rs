//! Calls of functions, methods and primitives.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Signature, Value};
use gambol_bytecode::{FunctionId, ImportId, Instr, MethodId, Reg};
use gambol_vm::abi::{LinkedImport, Trap, offsets};

use super::Translator;
use crate::backend::CodeSlot;
use crate::compiler::Effort;
use crate::convention::{Callee, STATUS, script_signature};
use crate::emitter::{Address, Values};
use crate::runtime::{Service, address_of};

/// How a script function is reached.
enum Target {
    Itself,
    Compiled(usize),
    Loaded(Value),
}

impl Translator<'_> {
    /// Faults if the stack is used up. A function that calls no other cannot go deeper, and the world checks for itself.
    pub(super) fn check_depth(&mut self) {
        if self.function.steps().any(|step| matches!(step.instr, Instr::Call { .. } | Instr::CallMethod { .. })) {
            let position = self.emit.ins().get_stack_pointer(I64);
            let limit = self.emit.load_from_machine(I64, offsets::STACK_LIMIT);
            let has_room = self.emit.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, position, limit);
            self.require(has_room, Trap::TooDeep);
        }
    }

    pub(super) fn call(&mut self, results: &[Reg], function: FunctionId, arguments: &[Reg]) {
        let shared = self.around.shared;
        let slot = shared.function_slot(function);
        let target = match slot.get() {
            _ if function == self.id => Target::Itself,
            0 => {
                let slot = self.emit.address(address_of(slot));
                self.load_code(slot, Service::Compile { shared: address_of(shared), function }, None)
            }
            code => Target::Compiled(code),
        };
        self.call_script(results, target, arguments);
    }

    pub(super) fn call_method(&mut self, results: &[Reg], method: MethodId, arguments: &[Reg]) {
        let (shared, dispatch) = (self.around.shared, self.program.dispatch(method));
        if let [(_, only)] = *self.program.implementations(method) {
            return self.call(results, only, arguments);
        }
        let skipped = dispatch.first_class as usize * size_of::<CodeSlot>();
        let slots = self.emit.address(address_of(shared.method_slots(method).as_ptr()).wrapping_sub(skipped));
        let class = self.class_of(self.values[arguments[0]]);
        let slot = self.emit.item(slots, class, size_of::<CodeSlot>());
        let target = self.load_code(slot, Service::Dispatch { shared: address_of(shared), method }, Some(class));
        self.call_script(results, target, arguments);
    }

    /// Reads a [`CodeSlot`], which `service` fills if it is empty.
    fn load_code(&mut self, slot: Value, service: Service, operand: Option<Value>) -> Target {
        if self.around.effort == Effort::Quick {
            return Target::Loaded(self.request_answer(service, operand));
        }
        let code = self.emit.load(I64, Address(slot, 0));
        Target::Loaded(self.usually(code, |_| code, |this| this.request_answer(service, operand)))
    }

    fn call_script(&mut self, results: &[Reg], target: Target, arguments: &[Reg]) {
        let signature = script_signature(self.cells(arguments), self.cells(results));
        let arguments = self.values_of(arguments);
        let returned = self.with_roots(|this| match target {
            Target::Itself => this.emit.call_direct(signature, Callee::Itself, &arguments),
            Target::Compiled(code) => this.call_code(signature, code, &arguments),
            Target::Loaded(code) => this.emit.call_indirect(signature, code, &arguments),
        });
        self.known.forget_contents();
        self.pass_on_fault(returned[0]);
        self.assign(results, &returned[1..]);
    }

    /// Calls machine code that exists already. A huge function may well need a region of its own, where none is near.
    pub(super) fn call_code(&mut self, signature: Signature, code: usize, arguments: &[Value]) -> Values {
        if self.around.effort == Effort::Full && self.around.memory.is_near(code) {
            return self.emit.call_direct(signature, Callee::Near(code), arguments);
        }
        let code = self.emit.address(code);
        self.emit.call_indirect(signature, code, arguments)
    }

    pub(super) fn call_import(&mut self, results: &[Reg], import: ImportId, arguments: &[Reg]) {
        let (program, linked) = (self.program, self.program.import(import));
        match (self.around.effort, linked.shortcut, program.receptions_of_send(import)) {
            (Effort::Full, Some(shortcut), _) => self.take_shortcut(shortcut, results, linked, arguments),
            (Effort::Full, _, Some(receptions)) => self.send(linked, receptions, arguments),
            _ => self.call_primitive(results, linked, arguments),
        }
    }

    pub(super) fn call_primitive(&mut self, results: &[Reg], import: &LinkedImport, arguments: &[Reg]) {
        let Address(words, results_start) = self.pass_words(arguments, results);
        let status = self.with_roots(|this| {
            let (machine, linked) = (this.emit.machine(), this.emit.address(address_of(import)));
            let result_words = this.emit.ins().iadd_imm_u(words, results_start as i64);
            this.emit.call_rust(import.code as *const (), &[machine, linked, words, result_words], &[STATUS])[0]
        });
        self.known.forget_contents();
        self.pass_on_fault(status);
        let returned = self.emit.load_cells(self.cells(results), Address(words, results_start));
        self.assign(results, &returned);
    }

    /// Stores the arguments of a primitive in the frame. Gives their address, with the offset of the room for `results`.
    pub(super) fn pass_words(&mut self, arguments: &[Reg], results: &[Reg]) -> Address {
        let results_start = self.bytes_of(arguments);
        let bytes = results_start + self.bytes_of(results);
        let words = self.frame.words(&mut self.emit, bytes);
        self.emit.store_cells(self.cells(arguments), &self.values_of(arguments), Address(words, 0));
        Address(words, results_start)
    }
}
