//! The machine code between Rust and scripts: one way in for each signature, and one way out for all slow paths.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};

use crate::convention::{Cell, STATUS, c_signature, script_signature, slow_path_signature};
use crate::emitter::{Address, Emitter};
use crate::runtime::{self, Request};

/// Builds the [`Entry`](gambol_vm::abi::Entry) for one signature.
pub(crate) fn entry(target: &mut ir::Function, parameters: &[Cell], results: &[Cell]) {
    let mut signature = c_signature(&[I64; 4], &[STATUS]);
    signature.returns[0] = signature.returns[0].uext();
    let (mut emit, given) = Emitter::start(target, signature);
    let [machine, code, argument_words, result_words] = std::array::from_fn(|index| given[index]);

    // To Rust the pinned register is one that a callee saves, and Cranelift leaves that to us.
    let callers_register = emit.machine();
    emit.ins().set_pinned_reg(machine);
    let arguments = emit.load_cells(parameters.iter().copied(), Address(argument_words, 0));
    let signature = script_signature(parameters.iter().copied(), results.iter().copied());
    let returned = emit.call_indirect(signature, code, &arguments);
    emit.store_cells(results.iter().copied(), &returned[1..], Address(result_words, 0));
    emit.ins().set_pinned_reg(callers_register);
    emit.ins().return_(&returned[..1]);
}

/// Builds the function that [serves](runtime::serve) a [`Request`], with its roots shown and every register preserved.
pub(crate) fn slow_path(target: &mut ir::Function) {
    let (mut emit, given) = Emitter::start(target, slow_path_signature());
    let request = given[0];
    emit.link_roots(request);
    let machine = emit.machine();
    let [path, operand] = [Request::PATH, Request::WORD].map(|field| emit.load(I64, Address(request, field)));
    let answer = emit.call_rust(runtime::serve as *const (), &[machine, path, operand], &[I64]);
    emit.store(answer[0], Address(request, Request::WORD));
    emit.unlink_roots(request);
    emit.ins().return_(&[]);
}
