//! Shows the collector the references that are live where it may run.
//!
//! A function has one root frame, which it fills anew for each such place. A reference that is still there from the
//! last place is not written again.

use std::ops::Range;

use cranelift_codegen::ir::Value;
use gambol_bytecode::flow::{Liveness, RegSet};
use gambol_bytecode::{Block, Function, Instr, Reg};
use gambol_vm::Program;
use gambol_vm::abi::Effects;
use rustc_hash::FxHashSet;

use super::Translator;
use crate::compiler::CompileError;
use crate::emitter::Address;
use crate::limits;
use crate::runtime::{Request, Service};

/// The registers that must be shown at each step of one block.
pub(super) struct LiveReferences {
    live: RegSet,
    shown: Vec<Reg>,
    /// For each step, last first, its part of `shown`. It is empty where the collector cannot run.
    steps: Vec<Range<usize>>,
    current: Range<usize>,
    shown_so_far: usize,
}

impl LiveReferences {
    pub fn new(function: &Function) -> Self {
        Self { live: RegSet::new(function), shown: Vec::new(), steps: Vec::new(), current: 0..0, shown_so_far: 0 }
    }

    pub fn start_block(
        &mut self,
        program: &Program,
        function: &Function,
        liveness: &Liveness,
        block: &Block,
    ) -> Result<(), CompileError> {
        self.shown.clear();
        self.steps.clear();
        self.live.clear();
        let add = |live: &mut RegSet, reg: Reg| {
            if function.registers[reg].referent().is_some() {
                live.insert(reg);
            }
        };
        let live_out = block.exit.targets().flat_map(|target| liveness.live_in(target));
        live_out.chain(block.exit.reads()).for_each(|&reg| add(&mut self.live, reg));
        for instr in block.steps.iter().rev().map(|step| &step.instr) {
            instr.for_each_write(|reg| self.live.remove(reg));
            let start = self.shown.len();
            let collects = may_collect(program, instr);
            // The arguments of a script call are the callee's to show.
            let is_script_call = matches!(instr, Instr::Call { .. } | Instr::CallMethod { .. });
            if collects && is_script_call {
                self.shown.extend(self.live.members());
            }
            instr.for_each_read(|reg| add(&mut self.live, reg));
            if collects && !is_script_call {
                self.shown.extend(self.live.members());
            }
            self.steps.push(start..self.shown.len());
            self.shown_so_far += self.shown.len() - start;
            if self.shown_so_far > limits::SHOWN_REFERENCES {
                return Err(CompileError::TooLarge("live references at its calls", limits::SHOWN_REFERENCES));
            }
        }
        Ok(())
    }

    pub fn move_to(&mut self, step: usize) {
        self.current = self.steps[self.steps.len() - 1 - step].clone();
    }

    fn registers(&self) -> &[Reg] {
        &self.shown[self.current.clone()]
    }
}

fn may_collect(program: &Program, instr: &Instr) -> bool {
    match *instr {
        Instr::Call { function, .. } => program.may_collect(function),
        Instr::CallMethod { method, .. } => program.method_may_collect(method),
        Instr::CallImport { import, .. } => program.import(import).effects >= Effects::Allocates,
        _ => instr.allocates(),
    }
}

impl Translator<'_> {
    /// Makes a call with the roots of the current step shown, if it has any.
    pub(super) fn with_roots<R>(&mut self, call: impl FnOnce(&mut Self) -> R) -> R {
        let roots = self.roots();
        if roots.is_empty() {
            return call(self);
        }
        let request = self.fill_root_frame(roots);
        self.emit.link_roots(request);
        let results = call(self);
        self.emit.unlink_roots(request);
        results
    }

    /// Asks for a service that may collect.
    pub(super) fn request_with_roots(&mut self, service: Service, operand: Option<Value>) -> Value {
        self.fill_root_frame(self.roots());
        self.request_answer(service, operand)
    }

    /// The same, on a slow path. Where that joins the other, the frame holds only what it holds on both.
    pub(super) fn rare_request_with_roots(&mut self, service: Service, operand: Option<Value>) -> Value {
        let before = self.known.roots.clone();
        let answer = self.request_with_roots(service, operand);
        self.known.keep_roots_in(&before);
        answer
    }

    /// The distinct references of the current step. A constant is `none`, or a string that the program owns.
    fn roots(&self) -> Vec<Value> {
        let values = self.live_references.registers().iter().map(|&reg| self.values[reg]);
        let mut roots: Vec<_> = values.filter(|&value| self.emit.constant(value).is_none()).collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// Gives the address of the request that holds the frame.
    fn fill_root_frame(&mut self, roots: Vec<Value>) -> Value {
        let request = self.frame.request(&mut self.emit, roots.len());
        let count = self.emit.word(roots.len() as u64);
        self.emit.store(count, Address(request, Request::ROOT_COUNT));
        let frame = &mut self.known.roots;
        frame.resize(roots.len(), None);
        frame.iter_mut().for_each(|slot| *slot = slot.filter(|held| roots.binary_search(held).is_ok()));
        let present: FxHashSet<Value> = frame.iter().flatten().copied().collect();
        let vacant = frame.iter_mut().enumerate().filter(|(_, slot)| slot.is_none());
        for ((position, slot), root) in vacant.zip(roots.into_iter().filter(|root| !present.contains(root))) {
            *slot = Some(root);
            self.emit.store(root, Address(request, Request::ROOTS + position * size_of::<u64>()));
        }
        request
    }
}
