//! Splits a function at its waits; see [`gambol_bytecode::world`] for the result.
//!
//! Each wait gets a class for what is alive there. The graph then gains two more ways in, one to resume and one to
//! cancel, and each way in is cut out as a function. All the waits share those two, so the code grows at most threefold.

use gambol_bytecode::flow::{Liveness, reverse_postorder};
use gambol_bytecode::world::Role;
use gambol_bytecode::{Class, ClassId, ClassKind, Exit, Field, FunctionId, Instr, MethodId, Reg, Regs, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::waits::{Pause, Variable, Waits};
use super::{Builder, Target, extract};
use crate::lower::classes::{bare_class, mutable_field};
use crate::lower::imports::Primitive;
use crate::lower::landmarks::Sighted;
use crate::lower::routines::Routine;

/// The cell of a frame that holds the frame of the function that it waits for.
const CALLEE_CELL: u32 = 0;

/// The frames of one wait.
struct Frame<'w> {
    pause: &'w Pause,
    class: ClassId,
    /// The registers that a frame keeps, in the order of its cells, after the callee's frame.
    kept: Regs,
}

impl Frame<'_> {
    fn first_kept_cell(&self) -> u32 {
        u32::from(self.pause.callee.is_some())
    }
}

impl Builder<'_, '_> {
    pub(super) fn split_at_waits(&mut self) {
        let Some(waits) = self.waits.take().filter(|waits| !waits.pauses.is_empty()) else { return };
        let Some(liveness) = Liveness::of(&self.function) else { return self.lowering.refuse_crowded_function() };
        let reachable: FxHashSet<_> = reverse_postorder(&self.function).into_iter().collect();
        let variables = waits.variables.iter().enumerate();
        let owners =
            variables.flat_map(|(position, variable)| variable.regs.iter().map(move |&reg| (reg, position))).collect();

        let mut frames = Vec::new();
        for pause in waits.pauses.iter().filter(|pause| reachable.contains(&pause.block)) {
            self.lowering.span = pause.span;
            let kept = self.kept_variables(&waits, pause, &liveness, &owners);
            let frame = self.define_frame(&waits, pause, kept);
            frames.push(frame);
            if self.lowering.is_refused() {
                return;
            }
        }
        let results = self.function.results.clone();
        self.add_entry(&frames, waits.frames.resume, results, |code, frame, object, given| {
            code.emit_resume(&waits, frame, object);
            code.emit_pause(frame, Some(given).filter(|_| frame.pause.is_in_loop));
        });
        // Resuming has been cut out, with pauses that may refill its frame. The function itself starts without one.
        for frame in frames.iter().filter(|frame| frame.pause.is_in_loop) {
            self.lowering.span = frame.pause.span;
            self.emit_pause(frame, None);
        }

        let (idle, busy): (Vec<_>, Vec<_>) =
            frames.into_iter().partition(|frame| frame.pause.callee.is_none() && frame.pause.cleanup.is_none());
        for frame in idle {
            let nothing = self.lowering.routine(Routine::Nothing(waits.frames.cancel));
            self.lowering.unit.classes[frame.class].methods.push((waits.frames.cancel, nothing));
        }
        self.add_entry(&busy, waits.frames.cancel, Vec::new(), |code, frame, object, _| {
            code.emit_cancel(&waits, frame, object)
        });
    }

    /// The variables that are alive at a wait, then the temporaries. `owners` says which variable has each register.
    ///
    /// A variable is kept whole if any of it is alive. All of it has been written, since even a store to one field
    /// writes the whole variable.
    fn kept_variables(
        &mut self,
        waits: &Waits,
        pause: &Pause,
        liveness: &Liveness,
        owners: &FxHashMap<Reg, usize>,
    ) -> Vec<Variable> {
        let onward = [pause.resumed].into_iter().chain(pause.cleanup);
        let mut alive: Vec<Reg> =
            onward.flat_map(|block| liveness.live_in(block)).chain(&waits.always_kept).copied().collect();
        alive.retain(|reg| pause.callee.as_ref().is_none_or(|callee| !callee.results.contains(reg)));
        alive.sort_unstable();
        alive.dedup();
        let mut named: Vec<usize> = alive.iter().filter_map(|reg| owners.get(reg).copied()).collect();
        named.dedup();

        let mut kept: Vec<_> = named.into_iter().map(|position| waits.variables[position].clone()).collect();
        let mut namesakes = FxHashMap::default();
        for variable in &mut kept {
            let count = namesakes.entry(variable.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                variable.name = format!("{}#{count}", variable.name);
            }
        }
        for (ordinal, &reg) in (1..).zip(alive.iter().filter(|reg| !owners.contains_key(reg))) {
            let ty = self.lowering.scalar_type(self.function.registers[reg]);
            kept.push(Variable { name: format!("#{ordinal}"), ty, regs: smallvec![reg] });
        }
        kept
    }

    fn define_frame<'w>(&mut self, waits: &Waits, pause: &'w Pause, kept: Vec<Variable>) -> Frame<'w> {
        let callee = pause.callee.as_ref().map(|callee| self.lowering.object_type(callee.frames.class));
        let mut fields: Vec<Field> = callee.map(|ty| mutable_field("#callee", ty)).into_iter().collect();
        fields.extend(kept.iter().map(|variable| mutable_field(&variable.name, variable.ty)));
        let class = Class {
            base: Some(waits.frames.class),
            fields,
            role: Role::Wait { site: self.site() },
            ..bare_class(format!("{}{}#{}", self.function.name, pause.kind, pause.ordinal), ClassKind::Concrete)
        };
        let (class, function) = (self.lowering.add_class(class), self.function.name.clone());
        self.lowering.landmarks.push(Sighted { function, kind: pause.kind.clone(), class, span: pause.written });
        Frame { pause, class, kept: kept.into_iter().flat_map(|variable| variable.regs).collect() }
    }

    /// Writes the block that pauses. Nothing else holds the frame that was `resumed`, so if that is of this same wait it
    /// is filled again, and a loop that waits allocates nothing.
    fn emit_pause(&mut self, frame: &Frame, resumed: Option<Reg>) {
        self.function.blocks[frame.pause.block].steps.clear();
        self.enter(frame.pause.block);
        let callee = frame.pause.callee.as_ref().map(|callee| self.unwrap(callee.results[0]));
        let cells: Regs = callee.into_iter().chain(frame.kept.iter().copied()).collect();
        if let Some(resumed) = resumed {
            let is_same_wait = self.is_instance(resumed, frame.class);
            self.when(is_same_wait, |code| {
                let object = code.cast(resumed, frame.class);
                code.set_fields(object, 0, &cells);
                code.give_frame(object);
            });
        }
        let object = self.new_object(frame.class, cells);
        self.give_frame(object);
    }

    fn give_frame(&mut self, frame: Reg) {
        let others = self.function.results[1..].to_vec();
        let results = [frame].into_iter().chain(self.zeros(&others)).collect();
        self.exit(Exit::Return(results));
    }

    fn emit_resume(&mut self, waits: &Waits, frame: &Frame, object: Reg) {
        let receiver_cell = (frame.first_kept_cell()..).zip(&frame.kept).find(|(_, reg)| waits.receiver == Some(**reg));
        if let Some((cell, &receiver)) = receiver_cell {
            let component = self.get_field(object, cell, self.scalar_of(receiver));
            let is_cancelled = self.call_primitive(Primitive::TASK_CHECK_RECEIVER, &[component])[0];
            self.when(is_cancelled, |code| code.give_frame(object));
        }
        if let Some(callee) = &frame.pause.callee {
            let inner = self.get_field(object, CALLEE_CELL, Scalar::object(callee.frames.class));
            self.call_into(Target::Method(callee.frames.resume), smallvec![inner], callee.results.clone());
            let has_paused_again = self.is_present(callee.results[0]);
            self.when(has_paused_again, |code| {
                let inner = code.unwrap(callee.results[0]);
                code.set_fields(object, CALLEE_CELL, &[inner]);
                code.give_frame(object);
            });
        }
        self.restore(frame, object);
        self.jump(frame.pause.resumed);
    }

    fn emit_cancel(&mut self, waits: &Waits, frame: &Frame, object: Reg) {
        if let Some(callee) = &frame.pause.callee {
            let inner = self.get_field(object, CALLEE_CELL, Scalar::object(callee.frames.class));
            self.call(Target::Method(callee.frames.cancel), smallvec![inner], &[]);
        }
        if frame.pause.cleanup.is_some() {
            self.restore(frame, object);
        }
        self.jump(frame.pause.cleanup.unwrap_or(waits.cancelled));
    }

    fn restore(&mut self, frame: &Frame, object: Reg) {
        for (cell, &dst) in (frame.first_kept_cell()..).zip(&frame.kept) {
            self.emit(Instr::GetField { dst, object, cell });
        }
    }

    /// Gives `frames` their function for `method`, in which `enter` leads from each one's object into the graph. It
    /// also gets that object as the function is given it, which may be any of the frames.
    fn add_entry(
        &mut self,
        frames: &[Frame],
        method: MethodId,
        results: Vec<Scalar>,
        enter: impl Fn(&mut Self, &Frame, Reg, Reg),
    ) {
        let Some(first) = frames.first() else { return };
        let (owner, purpose) =
            (self.lowering.unit.methods[method].owner, self.lowering.unit.methods[method].name.clone());
        let is_shared = frames.len() > 1;
        let mut parameters: Regs =
            smallvec![self.register(Scalar::object(if is_shared { owner } else { first.class }))];
        let cases: Vec<_> = frames.iter().map(|_| self.new_block()).collect();
        for (frame, &case) in frames.iter().zip(&cases) {
            self.lowering.span = frame.pause.span;
            self.enter(case);
            let object = self.cast(parameters[0], frame.class);
            enter(self, frame, object, parameters[0]);
        }
        let mut entry = cases[0];
        if is_shared {
            parameters.push(self.register(Scalar::Int));
            entry = self.new_block();
            self.enter(entry);
            self.exit(Exit::Switch { value: parameters[1], otherwise: cases[cases.len() - 1], cases });
        }
        let mut function = extract::entered_at(&self.function, entry, &parameters);
        function.name = format!("{}#{purpose}", self.function.name);
        function.results = results;
        let function = self.lowering.unit.functions.push(function);
        for (case, frame) in (0..).zip(frames) {
            let own = if is_shared { self.case_function(frame.class, &purpose, function, case) } else { function };
            self.lowering.unit.classes[frame.class].methods.push((method, own));
        }
    }

    /// The method of one wait, which tells the function that all of them share which wait it is.
    fn case_function(&mut self, class: ClassId, purpose: &str, shared: FunctionId, case: i64) -> FunctionId {
        let name = format!("{}.{purpose}", self.lowering.unit.classes[class].name);
        let results = self.lowering.unit.functions[shared].results.clone();
        let mut code = Builder::new(self.lowering, name, results.clone());
        let arguments = smallvec![code.parameter(Scalar::object(class)), code.int(case)];
        let results = code.call(Target::Function(shared), arguments, &results);
        let function = code.finish_with(&results);
        self.lowering.unit.functions.push(function)
    }
}
