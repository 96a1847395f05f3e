//! Notes where a function waits, while it is still one graph. [`split`](super::split) cuts it there afterwards.

use gambol_bytecode::{BlockId, Exit, Reg, Regs, TypeId};
use rustc_hash::FxHashMap;

use super::{Builder, Target};
use crate::hir::Type;
use crate::lower::dispatch::{FrameProtocol, Returns};
use crate::source::Span;

/// What a wait has to know about the code around it.
#[derive(Clone, Default)]
pub(in crate::lower) struct Waiting {
    /// What is waited for.
    pub callee: String,
    /// Where the wait is written, even if that is in the library.
    pub written: Span,
    /// The pending `defer` blocks, which lead to [`Builder::cancelled`]; `None` if there are none.
    pub cleanup: Option<BlockId>,
    /// Whether the function does nothing else, so that the callee's frame can serve as its own.
    pub is_tail: bool,
    /// Whether the function may come to this wait again.
    pub is_in_loop: bool,
}

/// The waits of one function.
pub(super) struct Waits {
    pub frames: FrameProtocol,
    pub pauses: Vec<Pause>,
    /// What frames keep under a name of the source, in the order declared.
    pub variables: Vec<Variable>,
    /// The component whose method this is. The task does not resume once that has been removed.
    pub receiver: Option<Reg>,
    /// What every frame keeps, whether or not the code after its wait needs it.
    pub always_kept: Regs,
    /// Ends the `cancel` of a frame.
    pub cancelled: BlockId,
    calls_so_far: FxHashMap<String, usize>,
}

pub(super) struct Pause {
    /// What is waited for, as in `@wait_frames`.
    pub kind: String,
    /// Which of that kind this is, from 1.
    pub ordinal: usize,
    pub written: Span,
    /// Where a stack trace points.
    pub span: Span,
    /// Where the function pauses. Until it is split, this leads to both blocks below, which keeps their needs alive.
    pub block: BlockId,
    pub resumed: BlockId,
    pub cleanup: Option<BlockId>,
    /// Absent for a primitive wait.
    pub callee: Option<PausedCall>,
    pub is_in_loop: bool,
}

/// A call of another function that waits.
pub(super) struct PausedCall {
    pub frames: FrameProtocol,
    /// The callee's frame, then its other results.
    pub results: Regs,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub regs: Regs,
}

impl Builder<'_, '_> {
    pub(super) fn begin_waiting(&mut self, result: Type) {
        let (frames, cancelled) = (self.lowering.frame_protocol(result), self.new_block());
        self.function.blocks[cancelled].exit = Exit::Return(Regs::new());
        let (pauses, variables, always_kept, calls_so_far) = Default::default();
        self.waits = Some(Waits { frames, pauses, variables, receiver: None, always_kept, cancelled, calls_so_far });
    }

    /// Where the `defer` blocks lead when the function is cancelled; `None` if it does not wait.
    pub fn cancelled(&self) -> Option<BlockId> {
        self.waits.as_ref().map(|waits| waits.cancelled)
    }

    /// Has frames keep `regs`, which have exactly the cells of `ty`, as one field.
    pub fn name_variable(&mut self, name: &str, ty: TypeId, regs: &[Reg]) {
        if let Some(waits) = &mut self.waits {
            waits.variables.push(Variable { name: name.to_owned(), ty, regs: regs.into() });
        }
    }

    /// Has every frame keep `regs`, which have been written.
    pub fn keep_always(&mut self, regs: &[Reg]) {
        if let Some(waits) = &mut self.waits {
            waits.always_kept.extend_from_slice(regs);
        }
    }

    /// Keeps the function from resuming once `component` has been removed.
    pub fn guard_with(&mut self, component: Reg) {
        if let Some(waits) = &mut self.waits {
            waits.receiver = Some(component);
        }
    }

    /// A primitive wait.
    pub fn pause_if(&mut self, must_pause: Reg, waiting: Waiting) {
        self.add_pause(must_pause, waiting, None);
    }

    /// Calls a function that may wait, and pauses whenever it does.
    pub(super) fn call_and_wait(&mut self, target: Target, arguments: Regs, result: Type, waiting: Waiting) -> Regs {
        let cells = self.lowering.result_cells(Returns { ty: result, waits: true });
        let results = self.call(target, arguments, &cells);
        if waiting.is_tail && cells == self.function.results {
            self.exit(Exit::Return(results));
            return self.registers_for(result);
        }
        let has_paused = self.is_present(results[0]);
        let frames = self.lowering.frame_protocol(result);
        self.add_pause(has_paused, waiting, Some(PausedCall { frames, results: results.clone() }));
        let ty = self.lowering.type_id(result);
        self.narrow(ty, &results[1..])
    }

    fn add_pause(&mut self, condition: Reg, waiting: Waiting, callee: Option<PausedCall>) {
        let (block, resumed) = (self.new_block(), self.new_block());
        self.branch(condition, block, resumed);
        self.enter(block);
        self.branch(condition, resumed, waiting.cleanup.unwrap_or(resumed));
        self.enter(resumed);
        let Some(waits) = &mut self.waits else { return };
        let (kind, span) = (format!("@{}", waiting.callee), self.lowering.span);
        let ordinal = *waits.calls_so_far.entry(waiting.callee).and_modify(|count| *count += 1).or_insert(1);
        let Waiting { written, cleanup, is_in_loop, .. } = waiting;
        waits.pauses.push(Pause { kind, ordinal, written, span, block, resumed, cleanup, callee, is_in_loop });
    }
}
